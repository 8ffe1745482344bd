import { isObject } from '../../../../base/json';
import { fieldOfEach, requireUnique, type Cursor, type StructChecks } from '../cursor';
import { DNS_1035_LABEL } from '../text-formats';

export const CRD_CHECKS: StructChecks = {
  'apiextensions.v1.CustomResourceDefinition': crd => {
    const [name, spec] = [crd.at('metadata', 'name'), crd.at('spec')];
    const group = spec.at('group').text;
    if (name.text !== `${spec.at('names', 'plural').text}.${group}`) name.refuse('must be PLURAL.GROUP');
    if (/(^|\.)(k8s|kubernetes)\.io$/.test(group)) {
      crd.at('metadata', 'annotations', 'api-approved.kubernetes.io').require();
    }
    const names = fieldOfEach(spec.at('versions'), 'name').map(({ text }) => text);
    if (crd.at('status', 'storedVersions').children.some(({ text }) => !names.includes(text))) {
      spec.at('versions').refuse('must keep every version in which objects were stored');
    }
  },
  'apiextensions.v1.CustomResourceDefinitionSpec': spec => {
    const versions = spec.at('versions');
    if (!spec.at('group').text.includes('.')) spec.at('group').refuse('must be a domain with at least one dot');
    spec.at('scope').oneOf('Cluster', 'Namespaced');
    requireUnique(fieldOfEach(versions, 'name'));
    if (fieldOfEach(versions, 'storage').filter(({ value }) => value).length !== 1) {
      versions.refuse('must have exactly one version with storage: true');
    }
    if (spec.run.isCreation && spec.at('preserveUnknownFields').value) {
      spec.at('preserveUnknownFields').refuse('must be false');
    }
    spec.at('conversion', 'strategy').oneOf('None', 'Webhook');
    if (spec.at('conversion', 'strategy').text === 'Webhook') {
      spec.at('conversion', 'webhook', 'clientConfig').require();
    } else spec.at('conversion', 'webhook', 'clientConfig').forbid('may be set only with the strategy Webhook');
  },
  'apiextensions.v1.CustomResourceDefinitionNames': names => {
    for (const name of [names.at('plural'), names.at('singular'), ...names.at('shortNames').children]) {
      name.matches(DNS_1035_LABEL);
    }
  },
  'apiextensions.v1.CustomResourceDefinitionVersion': version => {
    version.at('name').matches(DNS_1035_LABEL);
    const schema = version.at('schema', 'openAPIV3Schema').require();
    if (schema.at('type').text !== '') schema.at('type').oneOf('object');
    checkSchema(schema);
  },
  'apiextensions.v1.CustomResourceColumnDefinition': column =>
    column.at('type').oneOf('boolean', 'date', 'integer', 'number', 'string'),
};

/** Checks those of the rules for a structural schema that hand-written CRDs tend to break. */
function checkSchema(schema: Cursor): void {
  if (!isObject(schema.value)) return;
  const [type, properties, additional] = [
    schema.at('type'),
    schema.at('properties'),
    schema.at('additionalProperties'),
  ];
  const isUntyped = ['x-kubernetes-preserve-unknown-fields', 'x-kubernetes-int-or-string'].some(
    name => schema.at(name).value,
  );
  if (!isUntyped) type.require();
  if (type.text !== '') type.oneOf('array', 'boolean', 'integer', 'number', 'object', 'string');
  if (type.text === 'array') schema.at('items').require();
  if (schema.at('uniqueItems').value) schema.at('uniqueItems').refuse('must not be true');
  if (schema.at('$ref').value) schema.at('$ref').refuse('is not supported');
  if (properties.children.length > 0 && additional.value != null && additional.value !== true) {
    additional.refuse('must not be set beside properties');
  }
  [...properties.children, schema.at('items'), additional].forEach(checkSchema);
}
