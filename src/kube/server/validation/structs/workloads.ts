import { reason } from '../../../refusal';
import { selectsLabels } from '../../../selectors';
import { isCronSchedule } from '../cron';
import type { Cursor, StructChecks } from '../cursor';
import { DNS_LABEL } from '../text-formats';
import { checkMounts } from './pods';

/** From this minor version, the API server validates a StatefulSet's pod and claim templates when it is stored. */
export const FIRST_MINOR_CHECKING_STATEFUL_SET_PODS = 34;

export const WORKLOAD_CHECKS: StructChecks = {
  'apps.v1.DeploymentSpec': spec => {
    checkController(spec);
    spec.at('revisionHistoryLimit').atLeast(0);
    if (spec.at('progressDeadlineSeconds').number <= spec.at('minReadySeconds').number) {
      spec.at('progressDeadlineSeconds').refuse('must be more than minReadySeconds');
    }
  },
  'apps.v1.DaemonSetSpec': spec => {
    checkController(spec);
    spec.at('revisionHistoryLimit').atLeast(0);
    if (spec.at('updateStrategy', 'type').text !== 'RollingUpdate') return;
    const update = spec.at('updateStrategy', 'rollingUpdate');
    const [surge, unavailable] = [
      countOrPercent(update.at('maxSurge'), 100),
      countOrPercent(update.at('maxUnavailable'), 100),
    ];
    if ((surge === 0) === (unavailable === 0)) {
      update.refuse('must have exactly one of maxSurge and maxUnavailable above 0');
    }
  },
  'apps.v1.StatefulSetSpec': spec => {
    checkController(spec);
    spec.at('ordinals', 'start').atLeast(0);
    for (const policy of spec.at('persistentVolumeClaimRetentionPolicy').children) policy.oneOf('Retain', 'Delete');
    if (spec.run.minor < FIRST_MINOR_CHECKING_STATEFUL_SET_PODS) return;
    spec.at('serviceName').matches(DNS_LABEL);
    const claimNames = spec.at('volumeClaimTemplates').children.map(claim => claim.at('metadata', 'name').text);
    checkMounts(spec.at('template', 'spec'), claimNames);
  },
  'apps.v1.DeploymentStrategy': checkStrategy,
  'apps.v1.StatefulSetUpdateStrategy': strategy => {
    checkStrategy(strategy);
    strategy.at('rollingUpdate', 'partition').atLeast(0);
  },
  'apps.v1.RollingUpdateDeployment': update => {
    const [surge, unavailable] = [
      countOrPercent(update.at('maxSurge')),
      countOrPercent(update.at('maxUnavailable'), 100),
    ];
    if (surge === 0 && unavailable === 0) update.refuse('must have maxSurge or maxUnavailable above 0');
  },
  'batch.v1.Job': job => {
    const [name, selector] = [job.at('metadata', 'name'), job.at('spec', 'selector')];
    // The server adds the `job-name` labels to the pods itself, so a selector of those alone still matches.
    const selectsOtherLabels = selector.at('matchLabels').children.some(({ key }) => !key.endsWith('job-name'));
    if (job.at('spec', 'manualSelector').value) checkSelector(job.at('spec'));
    else if (name.text.length > 63) name.refuse('must be at most 63 characters, since it becomes a label');
    else if (job.run.isCreation && selectsOtherLabels) {
      selector.refuse('may be set only with manualSelector: true');
    } else if (selector.isSet) checkSelector(job.at('spec'));
  },
  'batch.v1.JobSpec': checkJob,
  'batch.v1.PodFailurePolicyRule': rule => rule.exactlyOne('onExitCodes', 'onPodConditions'),
  'batch.v1.CronJob': cronJob => {
    const name = cronJob.at('metadata', 'name');
    if (name.text.length > 52) name.refuse('must be at most 52 characters');
  },
  'batch.v1.CronJobSpec': spec => {
    const schedule = spec.at('schedule');
    schedule.matches({ accepts: isCronSchedule, requirement: reason`must be a cron schedule of five fields` });
    if (spec.run.minor >= 29 && schedule.text.includes('TZ')) schedule.refuse('must leave the time zone to timeZone');
    spec
      .at('timeZone')
      .matches({ accepts: isTimeZone, requirement: reason`must be a time zone, such as Europe/Berlin` });
    for (const field of spec.children) field.atLeast(0);
    spec.at('jobTemplate', 'spec', 'selector').forbid('must not be set, since each Job gets its own');
  },
  'policy.v1.PodDisruptionBudgetSpec': spec => {
    spec.atMostOne('minAvailable', 'maxUnavailable');
    for (const name of ['minAvailable', 'maxUnavailable']) countOrPercent(spec.at(name), 100);
  },
};

function checkController(spec: Cursor): void {
  for (const name of ['replicas', 'minReadySeconds']) spec.at(name).atLeast(0);
  const selector = spec.at('selector');
  if (selector.isSet && selector.children.length === 0) selector.refuse('must not be empty');
  checkSelector(spec);
  spec.at('template', 'spec', 'restartPolicy').oneOf('Always');
  spec.at('template', 'spec', 'activeDeadlineSeconds').forbid('may be set only for a Job or a Pod');
}

function checkSelector(spec: Cursor): void {
  const labels = spec.at('template', 'metadata', 'labels');
  if (!selectsLabels(spec.at('selector').require().value, labels.value)) labels.refuse('must match spec.selector');
}

function checkStrategy(strategy: Cursor): void {
  if (strategy.at('type').text !== 'RollingUpdate') {
    strategy.at('rollingUpdate').forbid('may be set only with type RollingUpdate');
  }
}

function checkJob(spec: Cursor): void {
  for (const field of spec.children) field.atLeast(0);
  const restartPolicy = spec.at('template', 'spec', 'restartPolicy');
  restartPolicy.oneOf('OnFailure', 'Never');
  if (spec.at('podFailurePolicy').isSet) {
    restartPolicy.oneOf('Never');
    spec.at('podReplacementPolicy').oneOf('Failed');
  }
  if (spec.at('completionMode').text === 'Indexed') spec.at('completions').require();
  else {
    for (const name of ['backoffLimitPerIndex', 'maxFailedIndexes', 'successPolicy']) {
      spec.at(name).forbid('may be set only with completionMode Indexed');
    }
  }
}

/** Checks a number of pods or a percentage of them, and returns that number. */
function countOrPercent(field: Cursor, maxPercent = Infinity): number {
  field.atLeast(0);
  if (typeof field.value !== 'string') return field.number;
  const percent = /^\d+%$/.test(field.text) ? parseInt(field.text) : NaN;
  if (Number.isNaN(percent)) field.refuse('must be a number without quotes, or a percentage');
  else if (percent > maxPercent) field.refuse(reason`must be at most ${maxPercent}%`);
  return percent;
}

/** Go also knows a few zones that Intl does not, all named for an offset or after the System V convention. */
function isTimeZone(name: string): boolean {
  try {
    return (
      /^(Factory|posix\/.*|right\/.*|\w+\d\w*)$/.test(name) ||
      Boolean(new Intl.DateTimeFormat('en', { timeZone: name }))
    );
  } catch {
    return false;
  }
}
