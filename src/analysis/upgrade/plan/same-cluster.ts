import { sameValue, type Json } from '../../../base/json';
import { serverUrl } from '../../../kube/client/server-url';
import type { Evaluator } from '../../../terraform/eval/evaluator';
import type { Resource } from '../../../terraform/plan/plan';
import { providerKeysOf } from '../../../terraform/plan/providers';

const CLUSTER_SETTINGS = ['host', 'config_context', 'config_context_cluster', 'config_path', 'config_paths'] as const;

/** Whether two resources of the helm, kubernetes or kubectl providers are in one cluster. `undefined` if unclear. */
export function isSameCluster(evaluator: Evaluator, left: Resource, right: Resource): boolean | undefined {
  if (left === right) return true;
  const [one, other] = [left, right].map(resource => clusterSettings(evaluator, resource));
  if (!one || !other) return undefined;
  if (one.key === other.key) return true;
  // `host` overrides the server of any kubeconfig context.
  const [[host], [otherHost]] = [one.values, other.values];
  if (host && otherHost) return host === otherHost;
  const differingSettings = CLUSTER_SETTINGS.filter(
    (_, position) =>
      one.values[position] != null &&
      other.values[position] != null &&
      !sameValue(one.values[position], other.values[position]),
  );
  if (differingSettings.length > 0) {
    return differingSettings.includes('config_context') ? false : undefined;
  }
  if (!one.values.includes(undefined) && sameValue(one.values as Json[], other.values as Json[])) return true;
  // A configuration with one provider of each type is assumed to be for one cluster.
  return one.isOnlyProviderOfType && other.isOnlyProviderOfType ? true : undefined;
}

function clusterSettings(
  evaluator: Evaluator,
  resource: Resource,
): { key: string; isOnlyProviderOfType: boolean; values: (Json | undefined)[] } | undefined {
  const { plan } = evaluator;
  const key = evaluator.providerInstanceOf(resource);
  if (key === undefined) return undefined;
  const [type = ''] = resource.type.split('_');
  const values = CLUSTER_SETTINGS.map(name => {
    const value = evaluator.providerSetting(key, type === 'helm' ? ['kubernetes', name] : [name]);
    return name === 'host' && typeof value === 'string' ? (serverUrl(value) ?? value) : value;
  });
  // The plan lists no key for an instance of a provider with `for_each`, so that never counts as the only one.
  return { key, isOnlyProviderOfType: providerKeysOf(plan, type).every(other => other === key), values };
}
