import type { Cursor, StructChecks } from '../cursor';
import {
  DNS_1035_LABEL,
  DNS_LABEL,
  DNS_SUBDOMAIN,
  LABEL_VALUE,
  PATH_SEGMENT,
  QUALIFIED_NAME,
  type TextFormat,
} from '../text-formats';

const MAX_ANNOTATION_BYTES = 256 * 1024;
const KINDS_WITHOUT_DNS_NAMES = new Set(
  `Role ClusterRole RoleBinding ClusterRoleBinding PodDisruptionBudget APIService CertificateSigningRequest
  IPAddress Event`.split(/\s+/),
);

export const METADATA_CHECKS: StructChecks = {
  'meta.v1.LabelSelector': selector => checkLabels(selector.at('matchLabels')),
  'meta.v1.LabelSelectorRequirement': requirement => {
    const [operator, values] = [requirement.at('operator'), requirement.at('values')];
    requirement.at('key').matches(QUALIFIED_NAME);
    operator.oneOf('In', 'NotIn', 'Exists', 'DoesNotExist');
    checkOperatorValues(operator, values);
    if (requirement.run.minor >= 27) values.eachMatches(LABEL_VALUE);
  },
};

/** Checks an object's top-level metadata, which has more rules than that of a pod template. */
export function checkMetadata(metadata: Cursor, isBuiltIn: boolean): void {
  const name = metadata.at('name');
  // The API server gives a LimitRange that has no name a UUID as its name.
  if (!metadata.at('generateName').isSet && metadata.run.kind !== 'LimitRange') name.require();
  name.matches(isBuiltIn ? nameFormatOf(metadata) : DNS_SUBDOMAIN);
  checkLabelsAndAnnotations(metadata);
  metadata.at('finalizers').eachMatches(QUALIFIED_NAME);
  for (const owner of metadata.at('ownerReferences').children) {
    for (const field of ['apiVersion', 'kind', 'name', 'uid']) owner.at(field).require();
  }
}

export function checkLabelsAndAnnotations(metadata: Cursor): void {
  checkLabels(metadata.at('labels'));
  const annotations = metadata.at('annotations');
  let bytes = 0;
  for (const annotation of annotations.children) {
    if (!QUALIFIED_NAME.accepts(annotation.key.toLowerCase())) annotation.refuse(QUALIFIED_NAME.requirement);
    bytes += Buffer.byteLength(annotation.key) + Buffer.byteLength(annotation.text);
  }
  if (bytes > MAX_ANNOTATION_BYTES) annotations.refuse('must be at most 256 KiB in all');
}

export function checkLabels(labels: Cursor): void {
  for (const label of labels.children) label.keyMatches(QUALIFIED_NAME).matches(LABEL_VALUE);
}

export function checkOperatorValues(operator: Cursor, values: Cursor): void {
  if (operator.text === 'In' || operator.text === 'NotIn') values.require();
  else if (operator.text.endsWith('Exists') || operator.text === 'DoesNotExist') {
    values.forbid('must be empty with this operator');
  }
}

function nameFormatOf({ run: { kind, minor } }: Cursor): TextFormat {
  if (kind === 'Service') return DNS_1035_LABEL;
  if (kind === 'Namespace' || (kind === 'StatefulSet' && minor >= 29)) return DNS_LABEL;
  if (kind === 'CSIDriver') return { ...DNS_SUBDOMAIN, accepts: text => DNS_SUBDOMAIN.accepts(text.toLowerCase()) };
  return KINDS_WITHOUT_DNS_NAMES.has(kind) ? PATH_SEGMENT : DNS_SUBDOMAIN;
}
