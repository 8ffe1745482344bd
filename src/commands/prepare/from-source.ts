import type { Analysis } from '../../analysis/analysis';
import { createGate } from '../../disclosure/gate';
import { createSourceEvaluator, type SourceOnlyOptions } from '../../helm/evaluator';
import { releasesOf } from '../../helm/release';
import { providerInSource } from '../../helm/source-provider';
import { sensitiveAttributes } from '../../terraform/config/sensitive-attributes';
import type { Source } from '../../terraform/config/source';

/** The analysis of source without a plan. By default, the provider version is inferred from the source. */
export function prepareSource(source: Source, options: Partial<SourceOnlyOptions> = {}): Analysis {
  const providerOf = options.providerOf ?? providerInSource(source);
  const evaluator = createSourceEvaluator(source, { sensitiveAttributes, ...options, providerOf });
  const { plan } = evaluator;
  return { plan, source, evaluator, releases: releasesOf(plan), gate: createGate(plan, evaluator) };
}
