import { InputError } from '../base/errors';
import { nearest } from '../base/nearest';
import { RULES } from '../rules/all';
import type { RuleMeta } from '../rules/meta';

export function listRules(): RuleMeta[] {
  return RULES.map(({ meta }) => meta);
}

/** A rule's page, as Markdown. */
export function explain(id: string): string {
  const rule = listRules().find(meta => meta.id === id);
  if (rule) return rule.page;
  const ids = listRules().map(meta => meta.id);
  throw new InputError(
    `there is no rule "${id}". Did you mean ${nearest(id.toLowerCase(), ids) ?? ''}? "tfhelm explain" lists them all.`,
  );
}
