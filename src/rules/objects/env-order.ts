import { upgradesOf } from '../../analysis/analysis';
import { groupBy, once } from '../../base/collections';
import { inheritedNames, referencesIn } from '../../kube/env';
import { say } from '../../disclosure/shown';
import type { Rule } from '../rule';
import { containerLabel, containersIn, locationOf } from './containers';
import { ENV_AS_MAP } from './env-advice';
import page from '../../../docs/rules/env-order.md';

const ENV_AS_MAP_THEN_LIST = say`${ENV_AS_MAP}
  {{- range .Values.dependentEnv }}
  - {{ toJson . }}
  {{- end }}`;

export const envOrder: Rule = {
  meta: {
    id: 'env-order',
    summary: '$(NAME) comes before NAME is defined',
    severities: ['warning'],
    needs: ['plan', 'objects'],
    page,
  },
  *check(analysis) {
    for (const upgrade of upgradesOf(analysis)) {
      for (const container of containersIn(upgrade.after)) {
        const definitions = groupBy(container.env, entry => entry.name);
        const inheritedEnv = once(() => inheritedNames(container, upgrade.after));
        for (const entry of container.env) {
          for (const reference of new Set(referencesIn(entry))) {
            // A name that the list never defines may be a service link, or meant for a shell.
            const definition = definitions.get(reference)?.[0];
            if (!definition || definition.index < entry.index || inheritedEnv().names.has(reference)) continue;
            const extendsItself = definition === entry;
            if (extendsItself && inheritedEnv().mayHaveMore) continue;
            const [name, referencedName] = [upgrade.view.name(entry.name), upgrade.view.name(reference)];
            yield {
              ...locationOf(upgrade, container),
              severity: 'warning',
              confidence: inheritedEnv().mayHaveMore ? 'likely' : 'certain',
              message: say`${analysis.gate.address(upgrade.release.address)} uses $(${referencedName}) in ${name} before ${referencedName} is defined, in ${containerLabel(upgrade, container)}`,
              details: [
                say`Kubernetes expands only earlier entries, not later ones or the image's, so ${name} keeps the text $(${referencedName})`,
              ],
              ...(extendsItself
                ? { fix: say`write the value out in full` }
                : {
                    fix: say`put ${referencedName} first, or write its value out; a map renders in the order of its keys, so a chart needs a list after it for such entries`,
                    snippet: ENV_AS_MAP_THEN_LIST,
                  }),
            };
          }
        }
      }
    }
  },
};
