import { cached, once } from '../../base/collections';
import { isObject, listOf, objectOf, valueAt, type Json, type JsonObject } from '../../base/json';
import { say } from '../../disclosure/shown';
import { readYaml } from '../../helm/yaml/read';
import { objectsIn, type KubeObject } from '../../kube/objects';
import { NotCheckedError } from '../not-checked';

/** A CRD of fewer characters is parsed whole. */
const LARGE_CRD_CHARACTERS = 4096;

const schemaTexts = new WeakMap<JsonObject, string>();

/** The YAML of a CRD version's `schema`, if it is parsed only when `openAPIV3Schema` is read. */
export function unparsedSchema(schema: Json | undefined): string | undefined {
  return isObject(schema) ? schemaTexts.get(schema) : undefined;
}

/** Parses the manifests of one release. Equal documents give the same objects, and equal schemas the same `schema`. */
export class ManifestParser {
  readonly #documents = new Map<string, KubeObject[]>();
  readonly #schemas = new Map<string, JsonObject>();

  constructor(private readonly namespace: string) {}

  /** `file` names the source of documents that have no `# Source:` comment. */
  parse(manifest: string, file?: string): KubeObject[] {
    return documentsOf(manifest).flatMap(document =>
      cached(this.#documents, document, () =>
        objectsIn(this.#readCrd(document) ?? readDocument(document), this.namespace, file ?? sourceOf(document)),
      ),
    );
  }

  /** Schemas are megabytes of YAML that few rules read, so each is cut out of its CRD and parsed on first use. */
  #readCrd(document: string): Json | undefined {
    if (document.length < LARGE_CRD_CHARACTERS || !document.includes('kind: CustomResourceDefinition')) {
      return undefined;
    }
    const cutSchemas: string[] = [];
    let [withoutSchemas, position] = ['', 0];
    const schemaStart = /\n( +)schema:\r?(?=\n +openAPIV3Schema:\r?\n)/g;
    for (let start; (start = schemaStart.exec(document)); schemaStart.lastIndex = position) {
      const [{ 0: head, 1: indent = '', index }, from] = [start, schemaStart.lastIndex];
      const length = document.slice(from).search(new RegExp(`\\n {0,${indent.length}}[^\\s#]`));
      withoutSchemas += `${document.slice(position, index)}${head.trimEnd()} ${cutSchemas.length}`;
      position = length < 0 ? document.length : from + length;
      cutSchemas.push(document.slice(from + 1, position).trimEnd());
    }
    if (cutSchemas.length === 0) return undefined;
    // Each schema has been replaced by its index in `cutSchemas`.
    const { value } = readYaml(withoutSchemas + document.slice(position));
    const versions = listOf(valueAt(value, ['spec', 'versions'])).map(objectOf);
    if (versions.length !== cutSchemas.length || versions.some(({ schema }, index) => schema !== index)) {
      return undefined;
    }
    const withSchemas = versions.map((version, index) => ({
      ...version,
      schema: this.#lazySchema(cutSchemas[index] ?? '', () =>
        valueAt(readYaml(document).value, ['spec', 'versions', index, 'schema']),
      ),
    }));
    return { ...objectOf(value), spec: { ...objectOf(valueAt(value, ['spec'])), versions: withSchemas } };
  }

  /** `parseWithinCrd` parses the whole CRD, for a schema that uses a YAML anchor from outside itself. */
  #lazySchema(text: string, parseWithinCrd: () => Json | undefined): JsonObject {
    return cached(this.#schemas, text, () => {
      const parsed = once(() => objectOf(readYaml(`${text}\n`).value ?? parseWithinCrd()));
      const schema = {
        get openAPIV3Schema(): Json | undefined {
          return parsed()['openAPIV3Schema'];
        },
      };
      schemaTexts.set(schema, text);
      return schema;
    });
  }
}

export function documentsOf(manifest: string): string[] {
  return `\n${manifest}`.split(/\n---(?=\s|$)/).map(document => `${document.trimEnd()}\n`);
}

/** The template that rendered a document, from its `# Source:` comment. */
export function sourceOf(document: string): string | undefined {
  return /^\s*# Source: (\S+\/templates\/.*)/.exec(document)?.[1];
}

function readDocument(document: string): Json {
  const { value, fault } = readYaml(document);
  if (!fault) return value;
  throw new NotCheckedError(say`tfhelm cannot read one of its chart's objects`, say`check the chart with helm lint`);
}
