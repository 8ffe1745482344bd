import { releasesOf } from '../../src/helm/release';
import { prepare } from '../../src/commands/prepare/from-plan';
import { parsePlan } from '../../src/terraform/plan/parse';
import { planOf, releaseChange } from './plans';

/** A plan of one release. Takes the options of `releaseChange`, then those of `planOf`. */
export const releasePlan = (change, sections) => planOf([releaseChange(change)], sections);

export const releaseWith = change => releasesOf(parsePlan(JSON.stringify(releasePlan(change))))[0];

export const analysisOf = (plan, options) => prepare(parsePlan(JSON.stringify(plan)), options);

/** Entries of `set` and its kin, from `{ name: value }`. */
export const entries = (values, type = '') => Object.entries(values).map(([name, value]) => ({ name, value, type }));
