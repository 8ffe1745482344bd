import { isStackOverflow } from '../../base/errors';
import {
  childOf,
  isList,
  isObject,
  listOf,
  nestsDeeperThan,
  objectOf,
  parseJson,
  stringOf,
  valueAt,
  type Json,
  type JsonObject,
  type Path,
  type Step,
} from '../../base/json';
import { decodeText } from '../../base/text';
import { formatKey, type Address } from './address';
import {
  isRelease,
  RELEASE_INPUTS,
  type Action,
  type Change,
  type Plan,
  type PlanLimit,
  type Resource,
  type ActionInvocation,
} from './plan';
import { diagnoseDocument, diagnoseText, MAX_NESTING, MAX_PLAN_BYTES, PlanError } from './refusals';
import { parseWithoutPlannedValues } from './sections';

/** The output of `terraform show -json`: its bytes, its text, or the parsed document. */
export type PlanInput = Uint8Array | string | object;

const SINGLE_ACTIONS: readonly Action[] = ['no-op', 'create', 'read', 'update', 'delete', 'forget'];

/** @throws PlanError when the input is not a usable plan. */
export function parsePlan(input: PlanInput): Plan {
  const document = documentOf(input);
  const refusal = diagnoseDocument(document);
  if (refusal) throw new PlanError(refusal);
  try {
    return planOf(objectOf(document));
  } catch (error) {
    throw isStackOverflow(error) ? new PlanError('too-deep') : error;
  }
}

function documentOf(input: PlanInput): Json {
  if (ArrayBuffer.isView(input)) {
    if (input.byteLength > MAX_PLAN_BYTES) throw new PlanError('too-large');
    const bytes = Buffer.from(input.buffer, input.byteOffset, input.byteLength);
    return parseWithoutPlannedValues(bytes) ?? documentOf(decodeText(bytes));
  }
  if (typeof input !== 'string') return input as Json;
  const document = parseJson(input.replace(/^\uFEFF/, ''));
  if (document === undefined) throw new PlanError(diagnoseText(input));
  return document;
}

function minorOf(version: string): number | undefined {
  if (version.startsWith('0.')) return 0;
  const minor = /^1\.(\d+)/.exec(version)?.[1];
  return minor === undefined ? undefined : Number(minor);
}

function planOf(document: JsonObject): Plan {
  const priorByAddress = priorObjects(valueAt(document, ['prior_state', 'values', 'root_module']), '', new Map());
  const resources = [
    ...listSection(document, 'resource_changes').map((entry, position) =>
      resourceOf(entry, `resource_changes[${position}]`, priorByAddress),
    ),
    ...listSection(document, 'deferred_changes').map((entry, position) => ({
      ...resourceOf(childOf(entry, 'resource_change'), `deferred_changes[${position}]`, priorByAddress),
      deferred: true,
    })),
  ];
  const byAddress = new Map<string, Resource>(
    resources.filter(resource => !resource.deposed).map(resource => [resource.address, resource]),
  );
  const listedCount = resources.length;
  for (const [address, object] of priorByAddress) {
    if (byAddress.has(address)) continue;
    const resource = unchangedResource(address as Address, object);
    byAddress.set(address, resource);
    resources.push(resource);
  }
  const drift = listSection(document, 'resource_drift').map((entry, position) =>
    resourceOf(entry, `resource_drift[${position}]`, priorByAddress),
  );
  return {
    byTerraform: 'applyable' in document,
    minorVersion: minorOf(stringOf(document['terraform_version']) ?? ''),
    timestamp: stringOf(document['timestamp']),
    resources,
    byAddress,
    drift: new Map(drift.map(resource => [resource.address, resource])),
    // Terraform puts the change's fields directly in the entry, but its documentation shows them under `change`.
    outputs: Object.entries(objectSection(document, 'output_changes')).map(([name, entry]) => ({
      name,
      ...changeOf(childOf(entry, 'change') ?? entry, 'an entry of output_changes'),
    })),
    invocations: listSection(document, 'action_invocations').map(invocationOf),
    variables: new Map(
      Object.entries(objectSection(document, 'variables')).map(([name, entry]) => [name, childOf(entry, 'value')]),
    ),
    configuration: objectSection(document, 'configuration'),
    relevantAttributes: listOf(document['relevant_attributes']).map(entry => ({
      resource: stringOf(childOf(entry, 'resource')) ?? '',
      path: pathOf(childOf(entry, 'attribute')),
    })),
    limits: limitsOf(document, resources.slice(0, listedCount), resources.slice(listedCount)),
  };
}

function invocationOf(value: Json, position: number): ActionInvocation {
  const entry = objectOf(value);
  const { address } = entry;
  if (typeof address !== 'string') {
    throw new PlanError('wrong-shape', `action_invocations[${position}] lacks its address`);
  }
  if (nestsDeeperThan(entry, MAX_NESTING)) throw new PlanError('too-deep');
  return {
    address: address as Address,
    type: stringOf(entry['type']) ?? '',
    name: stringOf(entry['name']) ?? '',
    config: entry['config_values'] ?? undefined,
    sensitive: entry['config_sensitive'],
    unknown: entry['config_unknown'],
    triggeredBy: stringOf(valueAt(entry, ['lifecycle_action_trigger', 'triggering_resource_address'])) as
      Address | undefined,
  };
}

function listSection(document: JsonObject, name: string): readonly Json[] {
  const section = document[name] ?? [];
  if (!isList(section)) throw new PlanError('wrong-shape', `${name} is not a list`);
  return section;
}

function objectSection(document: JsonObject, name: string): JsonObject {
  const section = document[name] ?? {};
  if (!isObject(section)) throw new PlanError('wrong-shape', `${name} is not an object`);
  return section;
}

interface PriorObject {
  readonly moduleAddress: string;
  readonly entry: JsonObject;
}

function priorObjects(
  module: Json | undefined,
  moduleAddress: string,
  found: Map<string, PriorObject>,
): Map<string, PriorObject> {
  for (const entry of listOf(childOf(module, 'resources')).filter(isObject)) {
    let address = stringOf(entry['address']);
    if (address === undefined || entry['deposed_key']) continue;
    // Terraform 0.12 leaves the module and the key out of these addresses.
    if (moduleAddress && !address.startsWith('module.')) address = `${moduleAddress}.${address}`;
    if (!address.endsWith(']')) address += formatKey(keyOf(entry));
    found.set(address, { moduleAddress, entry });
  }
  for (const child of listOf(childOf(module, 'child_modules'))) {
    priorObjects(child, stringOf(childOf(child, 'address')) ?? '', found);
  }
  return found;
}

function keyOf({ index }: JsonObject): Step | undefined {
  return typeof index === 'string' || typeof index === 'number' ? index : undefined;
}

function pathOf(steps: Json | undefined): Path {
  return listOf(steps).filter(step => typeof step === 'string' || typeof step === 'number');
}

function actionsOf(change: Json | undefined, where: string): readonly string[] {
  const actions = childOf(change, 'actions');
  if (isList(actions) && actions.length > 0 && actions.every(action => typeof action === 'string')) return actions;
  throw new PlanError('wrong-shape', `${where} has no list of actions`);
}

function changeOf(change: Json | undefined, where: string): Change {
  const actions = actionsOf(change, where);
  const fields = objectOf(change);
  if (actions[0] !== 'no-op' && nestsDeeperThan(fields, MAX_NESTING)) throw new PlanError('too-deep');
  const isReplacement = actions.includes('create') && (actions.includes('delete') || actions.includes('forget'));
  return {
    action: isReplacement
      ? 'replace'
      : (SINGLE_ACTIONS.find(action => actions.length === 1 && action === actions[0]) ?? 'other'),
    before: fields['before'] ?? undefined,
    after: fields['after'] ?? undefined,
    unknown: fields['after_unknown'],
    beforeSensitive: fields['before_sensitive'],
    afterSensitive: fields['after_sensitive'],
  };
}

function resourceOf(
  value: Json | undefined,
  where: string,
  priorByAddress: ReadonlyMap<string, PriorObject>,
): Resource {
  const entry = objectOf(value);
  const { address, type, name } = entry;
  if (typeof address !== 'string' || typeof type !== 'string' || typeof name !== 'string') {
    throw new PlanError('wrong-shape', `${where} lacks its address, type or name`);
  }
  const change = objectOf(entry['change']);
  const { action, before, after, unknown, beforeSensitive, afterSensitive } = changeOf(change, where);
  const resource: Resource = {
    address: address as Address,
    type,
    name,
    action,
    before,
    after,
    unknown,
    beforeSensitive,
    afterSensitive,
    moduleAddress: stringOf(entry['module_address']) ?? '',
    mode: stringOf(entry['mode']) ?? 'managed',
    key: keyOf(entry),
    actions: actionsOf(change, where),
    reason: stringOf(entry['action_reason']),
    replacePaths: listOf(change['replace_paths']).map(pathOf),
    previousAddress: stringOf(entry['previous_address']) as Address | undefined,
    importing: isObject(change['importing']),
    deposed: Boolean(entry['deposed']),
    deferred: false,
    dependsOn: dependenciesOf(priorByAddress.get(address)?.entry),
  };
  const fault = shapeProblem(resource, change, where.startsWith('resource_changes'));
  if (fault) throw new PlanError('wrong-shape', `${where} ${fault}`);
  return resource;
}

/** What is wrong with a malformed change, which tfhelm would otherwise misread as harmless. */
function shapeProblem(resource: Resource, change: JsonObject, isInResourceChanges: boolean): string | undefined {
  const { action, before, after } = resource;
  if ([before, after].some(side => side !== undefined && !isObject(side))) {
    return 'has a before or after that is not an object';
  }
  const marks = [resource.unknown, resource.beforeSensitive, resource.afterSensitive];
  if (marks.some(tree => tree != null && typeof tree !== 'boolean' && !isObject(tree))) {
    return 'has marks that are neither an object nor a boolean';
  }
  const paths = change['replace_paths'] ?? [];
  if (!isList(paths) || !paths.every(isList)) return 'has replace_paths that are not lists of steps';
  if (!isInResourceChanges || !isRelease(resource)) return undefined;
  if (!before && ['update', 'replace', 'delete'].includes(action)) return 'changes a release and has no before';
  if (!after && ['create', 'update', 'replace'].includes(action)) return 'changes a release and has no after';
  const nonListArgument = RELEASE_INPUTS.find(name => [before, after].some(side => !isList(childOf(side, name) ?? [])));
  return nonListArgument && `has a release whose ${nonListArgument} is not a list`;
}

function dependenciesOf(entry: JsonObject | undefined): readonly string[] {
  return listOf(entry?.['depends_on']).filter(address => typeof address === 'string');
}

function unchangedResource(address: Address, { moduleAddress, entry }: PriorObject): Resource {
  const { values, sensitive_values: sensitive } = entry;
  return {
    address,
    type: stringOf(entry['type']) ?? '',
    name: stringOf(entry['name']) ?? '',
    action: 'no-op',
    before: values,
    after: values,
    unknown: undefined,
    beforeSensitive: sensitive,
    afterSensitive: sensitive,
    moduleAddress,
    mode: stringOf(entry['mode']) ?? 'managed',
    key: keyOf(entry),
    actions: ['no-op'],
    unlisted: true,
    reason: undefined,
    replacePaths: [],
    previousAddress: undefined,
    importing: false,
    deposed: false,
    deferred: false,
    dependsOn: dependenciesOf(entry),
  };
}

/**
 * Works out what the plan leaves out. Terraform adds fields without raising `format_version`, so where possible this
 * tests for the field instead of the version.
 */
function limitsOf(document: JsonObject, listed: readonly Resource[], unlisted: readonly Resource[]): PlanLimit[] {
  const version = stringOf(document['format_version']) ?? '';
  const deferred = listed.some(resource => resource.deferred);
  // OpenTofu and older Terraform have no `complete`. In their plans, the sign of `-target` is a managed resource that
  // is in the prior state but not in `resource_changes`.
  const skipsObjects = listed.length > 0 && unlisted.some(resource => resource.mode === 'managed');
  const replacements = listed.filter(resource => resource.action === 'replace');
  const limits: Record<PlanLimit, boolean> = {
    partial: !deferred && (document['complete'] === false || (document['complete'] === undefined && skipsObjects)),
    deferred,
    'no-configuration': !isObject(valueAt(document, ['configuration', 'root_module'])),
    'no-marks': version.startsWith('0.') && listed.every(resource => resource.afterSensitive === undefined),
    'no-replace-paths':
      replacements.some(resource => resource.reason === undefined && resource.replacePaths.length === 0) &&
      version.startsWith('0.'),
    'no-relevant-attributes': /^(0\.|1\.0$)/.test(version),
  };
  return (Object.keys(limits) as PlanLimit[]).filter(limit => limits[limit]);
}
