import { cached, uniqueBy } from '../base/collections';
import { argumentBehind } from '../terraform/eval/blocks/argument';
import type { Evaluator } from '../terraform/eval/evaluator';
import type { AttributeOrigin, Origin } from '../terraform/eval/provenance/origin';
import { weakerUse } from '../terraform/eval/provenance/reads';

/** Finds the wanted origins, also through a resource that passes a value on, as `terraform_data` does. */
type OriginSearch = (origins: readonly Origin[]) => Origin[];

interface Visit {
  readonly attribute: AttributeOrigin;
  /** The origins that the attribute reads. Set when the search first reaches the attribute. */
  originsRead?: readonly Origin[];
  /** The wanted origins that the attribute leads to. Set once all of `originsRead` has been searched. */
  wantedOrigins?: Origin[];
}

export function createOriginSearch(evaluator: Evaluator, isWanted: (origin: Origin) => boolean): OriginSearch {
  const visits = new Map<string, Visit>();
  const visitOf = (origin: Origin): Visit | undefined =>
    origin.kind === 'attribute' && !isWanted(origin)
      ? cached(visits, identityOf(origin), () => ({ attribute: origin }))
      : undefined;

  const wantedOriginsBehind: OriginSearch = origins => {
    const found = origins.flatMap(origin =>
      isWanted(origin)
        ? [origin]
        : (visitOf(origin)?.wantedOrigins ?? []).map(wanted => ({
            ...wanted,
            certain: wanted.certain && origin.certain,
            nonsensitive: wanted.nonsensitive || origin.nonsensitive,
            use: weakerUse(wanted.use, origin.use),
            read: origin.read,
          })),
    );
    return uniqueBy(found, wanted => [identityOf(wanted), wanted.certain, wanted.nonsensitive, wanted.use].join());
  };

  // A chain of resources may be thousands long, which would overflow the stack in a recursive search.
  return origins => {
    const pending = origins.flatMap(origin => visitOf(origin) ?? []);
    for (let visit; (visit = pending.at(-1));) {
      if (visit.originsRead) {
        visit.wantedOrigins ??= wantedOriginsBehind(visit.originsRead);
        pending.pop();
      } else {
        visit.originsRead = originsPassedOn(evaluator, visit.attribute);
        for (const child of visit.originsRead.map(visitOf)) if (child && !child.originsRead) pending.push(child);
      }
    }
    return wantedOriginsBehind(origins);
  };
}

function identityOf(origin: Origin): string {
  if (origin.kind === 'attribute') return `${origin.resource.address} ${JSON.stringify(origin.path)}`;
  return origin.kind === 'call' ? origin.name : origin.address;
}

/**
 * The origins whose values an attribute may pass on. An argument passes on its expression's origins. Among computed
 * attributes, only `terraform_data`'s output and the results of data sources may pass on an argument.
 */
function originsPassedOn(evaluator: Evaluator, { resource, path }: AttributeOrigin): readonly Origin[] {
  const argumentPath = argumentBehind(resource, path);
  const [attribute] = argumentPath;
  const isResult = resource.mode === 'data' && attribute !== undefined && attribute !== 'id';
  if (isResult && !evaluator.expression(resource, [attribute])) {
    return evaluator
      .origins(resource, [])
      .map(origin => ({ ...origin, certain: false, use: weakerUse(origin.use, 'may-flow') }));
  }
  return evaluator.origins(resource, argumentPath);
}
