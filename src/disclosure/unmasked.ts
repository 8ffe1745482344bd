import type { Path } from '../base/json';
import { isRelease, type Resource } from '../terraform/plan/plan';

/** The attributes that the Helm provider fills with values or rendered text, and never marks sensitive. */
export type UnmaskedAttribute = 'values' | 'notes' | 'manifest';

const TEMPLATE_RESULTS: ReadonlySet<unknown> = new Set(['manifest', 'manifests', 'notes', 'crds']);

export function isTemplate({ type, mode }: Resource): boolean {
  return type === 'helm_template' && mode === 'data';
}

export function takesHelmValues({ type }: Resource): boolean {
  return type === 'helm_release' || type === 'helm_template';
}

/** The unmasked attributes that lie at or under an attribute path of a resource. */
export function unmaskedAt(resource: Resource, path: Path): UnmaskedAttribute[] {
  const [attribute] = path;
  if (isTemplate(resource)) return attribute === undefined || TEMPLATE_RESULTS.has(attribute) ? ['manifest'] : [];
  if (!isRelease(resource)) return [];
  if (attribute === undefined) return ['values', 'notes', 'manifest'];
  if (attribute === 'manifest' || attribute === 'resources') return ['manifest'];
  if (attribute !== 'metadata') return [];
  // Provider 2's `metadata` is a list of one, whose index may be written as a string.
  const field = path.slice(1).find(step => typeof step === 'string' && step !== '0');
  return (['values', 'notes'] as const).filter(name => field === undefined || field === name);
}
