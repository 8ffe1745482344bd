import type { Analysis } from '../../analysis/analysis';
import { InputError } from '../../base/errors';
import { addressGlob } from '../../base/glob';
import { nearest } from '../../base/nearest';
import type { Release } from '../../helm/release';

/** The releases whose address, name or `namespace/name` fits a pattern, in which `*` is any text. */
export function releasesFitting({ releases }: Pick<Analysis, 'releases'>, pattern: string): Release[] {
  const fits = addressGlob(pattern);
  return releases.filter(release => [release.address, ...namesOf(release)].some(fits));
}

/** @throws InputError unless exactly one release has this address, name or `namespace/name`. */
export function releaseNamed(analysis: Analysis, name: string): Release {
  const currentReleases = analysis.releases.filter(({ resource }) => !resource.deposed);
  if (currentReleases.length === 0) throw new InputError('the plan has no helm_release');
  const releaseAtAddress = currentReleases.find(({ address }) => address === name);
  const matches = releaseAtAddress
    ? [releaseAtAddress]
    : currentReleases.filter(release => namesOf(release).includes(name));
  const [release, other] = matches;
  if (!release) throw new InputError(`the plan has no release at ${name}${didYouMean(analysis, name)}`);
  if (!other) return release;
  const addresses = matches.map(({ address }) => analysis.gate.address(address));
  throw new InputError(`several releases are named ${name}. Give one of: ${addresses.join(', ')}`);
}

export function didYouMean({ releases, gate }: Analysis, typedName: string): string {
  const addresses = releases.map(({ address }) => address);
  const closestAddress = nearest(typedName, addresses);
  if (closestAddress === undefined) return '';
  const lostQuotes = closestAddress.includes('"') && !typedName.includes('"');
  const quotingHint = lostQuotes ? ' Put it in single quotes, so that the shell keeps the double ones.' : '';
  return `. Did you mean ${gate.address(closestAddress)}?${quotingHint}`;
}

function namesOf({ before, after }: Release): string[] {
  return [after, before].flatMap(state =>
    state?.name === undefined ? [] : [state.name, `${state.namespace ?? 'default'}/${state.name}`],
  );
}
