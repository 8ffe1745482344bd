// Tells the evaluator what it needs to know of the Helm provider.
import { childOf, isList, isObject, type Path } from '../base/json';
import type { Body } from '../hcl/syntax';
import type { Source } from '../terraform/config/source';
import { Evaluator } from '../terraform/eval/evaluator';
import { ModuleTree } from '../terraform/eval/modules';
import type { EvaluatorOptions, ResourceSchema, Shape } from '../terraform/eval/schema';
import { standInTree, type StandInOptions } from '../terraform/eval/blocks/stand-in';
import { isRelease, type Plan, type Resource } from '../terraform/plan/plan';
import { METADATA_FIELDS, providerOf, type Provider } from './provider';
import { readYaml } from './yaml/read';

export interface SourceOnlyOptions extends Pick<
  StandInOptions,
  'ignoresConditions' | 'leavesOut' | 'maxInstances' | 'variables'
> {
  /** The major version of the provider that a `helm_release` or `helm_template` block is written for. */
  readonly providerOf: (block: Body) => Provider;
  /** The paths of a resource type's sensitive attributes, without list indexes. `mode` is as in plan JSON. */
  readonly sensitiveAttributes: (mode: string, type: string) => ResourceSchema['sensitive'];
}

const METADATA_SHAPE: Shape = { list: false, keys: METADATA_FIELDS };

const OPTIONS: EvaluatorOptions = { fixedShape: metadataShape, parseYaml: text => readYaml(text).value };

export function createEvaluator(plan: Plan, source?: Source): Evaluator {
  return new Evaluator(new ModuleTree(plan, source, OPTIONS));
}

/** An evaluator that needs no plan. Its own `plan` is made of stand-ins for all that the source declares. */
export function createSourceEvaluator(source: Source, options: SourceOnlyOptions): Evaluator {
  const schemaOf = (mode: string, type: string, block: Body): ResourceSchema =>
    type === 'helm_release' || type === 'helm_template'
      ? helmSchema(mode, options.providerOf(block))
      : {
          defaults: {},
          computed: type === 'terraform_data' ? ['id', 'output'] : ['id'],
          sensitive: options.sensitiveAttributes(mode, type),
        };
  return new Evaluator(standInTree(source, { ...options, ...OPTIONS, schemaOf }));
}

function helmSchema(mode: string, { hasWriteOnly }: Provider): ResourceSchema {
  return {
    defaults: {
      namespace: 'default',
      repository_password: null,
      set_sensitive: [],
      ...(hasWriteOnly && { set_wo: null, set_wo_revision: null }),
    },
    computed: mode === 'managed' ? ['id', 'metadata', 'version'] : ['id', 'manifest', 'manifests', 'notes', 'crds'],
    sensitive: [['repository_password'], ['set_sensitive', 'value'], ...(hasWriteOnly ? [['set_wo', 'value']] : [])],
  };
}

function metadataShape(resource: Resource, path: Path): Shape | undefined {
  if (path[0] !== 'metadata' || !isRelease(resource)) return undefined;
  // Before the first install, only the sensitive marks may show whether `metadata` is a list or an object.
  const marks = childOf(resource.afterSensitive, 'metadata');
  const metadataIsInList = isList(marks) || (!isObject(marks) && providerOf(resource).metadataIsList);
  if (path.length === 1 && metadataIsInList) return { list: true, keys: [0] };
  return path.length === (metadataIsInList ? 2 : 1) ? METADATA_SHAPE : undefined;
}
