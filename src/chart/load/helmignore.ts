interface Pattern {
  readonly isNegated: boolean;
  readonly onlyFolders: boolean;
  readonly expression: RegExp;
}

const HIDDEN_TEMPLATES = 'templates/.?*';

/**
 * A test for the paths that a `.helmignore` keeps out of a chart. Unlike in Git, one pattern is enough to ignore a
 * path, and `!PATTERN` ignores every path that it does not match.
 */
export function ignoredBy(text: string): (path: string, isFolder: boolean) => boolean {
  const patterns = [...text.split('\n'), HIDDEN_TEMPLATES]
    .map(line => line.trim())
    .filter(line => line !== '' && !line.startsWith('#'))
    .map(patternOf);
  return (path, isFolder) =>
    patterns.some(
      ({ isNegated, onlyFolders, expression }) => isNegated !== ((isFolder || !onlyFolders) && expression.test(path)),
    );
}

/** A pattern with a slash must match the whole path. Any other pattern matches the path's last segment. */
function patternOf(line: string): Pattern {
  const glob = line.replace(/^!/, '').replace(/\/$/, '');
  const source = glob.replace(/^\//, '').replace(/\[(?:\\.|[^\]\\])+\]|\\.|\W/g, token => {
    if (token === '*') return '[^/]*';
    if (token === '?') return '[^/]';
    return token.startsWith('[') ? token : token.slice(-1).replace(/\W/, '\\$&');
  });
  return {
    isNegated: line.startsWith('!'),
    onlyFolders: line.endsWith('/'),
    expression: new RegExp(`${glob.includes('/') ? '^' : '(?:^|/)'}${source}$`),
  };
}
