import { isAbsolute } from 'node:path';
import { uniqueBy } from '../../base/collections';
import type { PlanLimit } from '../../terraform/plan/plan';
import type { NotChecked } from '../../base/not-checked';
import type { Analysis } from '../../analysis/analysis';
import { say, type Shown } from '../../disclosure/shown';
import { sourcePath } from './findings';
import { toAddress } from '../../terraform/plan/address';

const USE_NEWER_ENGINE = say`make the plan with Terraform 1.2 or later, or with OpenTofu`;

const LIMIT_TEXTS: Readonly<Record<PlanLimit, readonly [reason: Shown, remedy: Shown]>> = {
  partial: [
    say`the plan is partial (-target or -exclude), and says nothing of the resources left out`,
    say`check a full plan too`,
  ],
  deferred: [say`the plan is partial: Terraform deferred some changes to a later plan`, say`check the next plan too`],
  'no-configuration': [
    say`the plan has no configuration, so no reference can be traced`,
    say`pass the whole output of "terraform show -json"`,
  ],
  'no-marks': [
    say`this old format does not say which values are sensitive, so secrets can go unnoticed`,
    USE_NEWER_ENGINE,
  ],
  'no-replace-paths': [
    say`this old format does not say what forces a replacement, so only those of releases are traced`,
    USE_NEWER_ENGINE,
  ],
  'no-relevant-attributes': [
    say`this old format does not list the attributes that changes read, so references are traced less exactly`,
    USE_NEWER_ENGINE,
  ],
};

/**
 * Everything that was not checked. Call this after the rules: source files are read, and found faulty, only on demand.
 */
export function notCheckedOf(analysis: Analysis, otherEntries: readonly NotChecked<Shown>[] = []): NotChecked<Shown>[] {
  const { plan, source, evaluator, gate, releases } = analysis;
  const limits = plan.limits.filter(limit => releases.length > 0 || limit === 'partial' || limit === 'deferred');
  const entries: NotChecked<Shown>[] = [
    ...limits.map(limit => ({ subject: say`plan`, reason: LIMIT_TEXTS[limit][0], remedy: LIMIT_TEXTS[limit][1] })),
    ...releases
      .filter(({ resource }) => resource.action === 'other')
      .map(({ address }) => ({
        subject: gate.address(address),
        reason: say`the plan has an action for it that this tfhelm does not know`,
        remedy: say`review it by hand, and upgrade tfhelm`,
      })),
    ...(source?.problems() ?? []).map(problem => ({
      ...gate.notChecked(problem),
      ...(isAbsolute(problem.subject) && { subject: sourcePath(problem.subject, analysis) }),
    })),
    ...[...evaluator.modules.disagreements].map(block => ({
      subject: gate.address(toAddress(block)),
      reason: say`the source does not match the plan here, so the plan alone was used`,
      remedy: say`plan again, or give --source the files that the plan was made from`,
    })),
    ...otherEntries,
  ];
  return uniqueBy(entries, ({ subject, reason }) => `${subject} ${reason}`);
}
