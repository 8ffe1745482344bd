import type { Analysis } from '../../analysis/analysis';
import type { ReleaseForecast } from '../../analysis/upgrade/forecast';
import type { ReleaseUpgrade } from '../../analysis/upgrade/upgrade';
import { childOf, isList, isObject, valueAt, type Json, type Path } from '../../base/json';
import { say, type Shown } from '../../disclosure/shown';
import { isKnownWorkload, type Container } from '../../kube/env';
import { builtInKind, definesKind } from '../../kube/kinds';
import type { Rule } from '../rule';
import {
  containerLabel,
  containersIn,
  doubtsAboutEnv,
  isEnvTypeRefusal,
  refusedObjectOf,
  locationOf,
} from './containers';
import { ENV_AS_MAP } from './env-advice';
import { objectLabel } from './wording';
import page from '../../../docs/rules/env-not-string.md';

/** A part of `env` that has the wrong type. */
interface WrongType {
  readonly subject: Shown;
  /** The path below `env`. */
  readonly field: Path;
  readonly actual: Json;
  /** What the API server takes instead. */
  readonly expected: Shown;
  readonly fix: Shown;
}

const QUOTE_VALUE = {
  expected: say`strings as env values`,
  fix: say`make the value a string: quote it, use tostring(), or give a set entry type = "string"; if it is one already, the chart must quote it`,
};
const QUOTE_NAME = { expected: say`strings as names`, fix: say`the chart must quote the name` };
const USE_LIST = {
  expected: say`a list of names and values as env`,
  fix: say`give the chart a list, [{ name = "A", value = "b" }]; to take a map, a chart must range over it`,
};

export const envNotString: Rule = {
  meta: {
    id: 'env-not-string',
    summary: 'An env value is not a string, so the apply fails',
    severities: ['error', 'warning'],
    needs: ['plan', 'objects'],
    page,
  },
  *check(analysis) {
    for (const forecast of analysis.forecasts ?? []) {
      const { upgrade } = forecast;
      for (const container of containersIn(upgrade.after)) {
        const wrongTypes = [...wrongValues(upgrade, container), ...wrongShapes(container)];
        const verdict = wrongTypes.length > 0 ? verdictOn(analysis, forecast, container) : 'accepted';
        if (verdict === 'accepted') continue;
        for (const { subject, field, actual, expected, fix } of wrongTypes) {
          const doubts = doubtsAboutEnv(upgrade, container, [field]);
          if (verdict === 'unknown') doubts.push(say`the CRD of this kind was not found, and may take other types`);
          const summary = say`${objectLabel(upgrade, container.object)}: ${subject} is ${typeName(actual)}`;
          yield {
            ...locationOf(upgrade, container),
            ...(doubts.length > 0
              ? { severity: 'warning', confidence: 'likely' }
              : { severity: 'error', outcome: { kind: 'fails', summary } }),
            message: say`${analysis.gate.address(upgrade.release.address)} renders ${subject} as ${typeName(actual)} in ${containerLabel(upgrade, container)}`,
            details: [
              say`the API server takes only ${expected}, so it refuses the object and the apply fails`,
              ...doubts,
            ],
            fix,
            snippet: ENV_AS_MAP,
          };
        }
      }
    }
  },
};

/** Whether the API server refuses the wrong types. A CRD may allow them, and a mutating webhook may correct them. */
function verdictOn(
  analysis: Analysis,
  { upgrade, crds }: ReleaseForecast,
  container: Container,
): 'refused' | 'accepted' | 'unknown' {
  const { object } = container;
  const refused = refusedObjectOf(analysis, container);
  if (refused?.refusals.some(refusal => isEnvTypeRefusal(refused, refusal))) return 'refused';
  const isSchemaChecked =
    builtInKind(object) !== undefined ||
    upgrade.operations.some(operation => operation.object === object && operation.dryRun) ||
    crds.some(({ body }) => definesKind(body, object));
  if (isSchemaChecked) return 'accepted';
  return isKnownWorkload(object) ? 'refused' : 'unknown';
}

function wrongValues({ view }: ReleaseUpgrade, { env }: Container): WrongType[] {
  return env.flatMap(({ name, index, fields: { value } }) =>
    value == null || typeof value === 'string'
      ? []
      : { subject: view.name(name), field: [index, 'value'], actual: value, ...QUOTE_VALUE },
  );
}

/** Where `env` is not a list of named entries. Unknown custom kinds are skipped, since they may take other shapes. */
function wrongShapes({ object, path }: Container): WrongType[] {
  const env = valueAt(object.body, [...path, 'env']);
  if (env == null || !isKnownWorkload(object)) return [];
  if (!isList(env)) return [{ subject: say`env`, field: [], actual: env, ...USE_LIST }];
  return env.flatMap((entry, index): WrongType[] => {
    if (entry !== null && !isObject(entry)) {
      return [{ subject: say`env[${index}]`, field: [index], actual: entry, ...USE_LIST }];
    }
    const name = childOf(entry, 'name') ?? '';
    return typeof name === 'string'
      ? []
      : [{ subject: say`the name of env[${index}]`, field: [index, 'name'], actual: name, ...QUOTE_NAME }];
  });
}

function typeName(value: Json): Shown {
  if (typeof value === 'object') return isList(value) ? say`a list` : say`a map`;
  if (typeof value === 'string') return say`a string`;
  return typeof value === 'number' ? say`a number` : say`a boolean`;
}
