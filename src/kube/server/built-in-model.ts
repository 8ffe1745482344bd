import { preparedForUpdate, withAssignedFields } from './assigned';
import { decode } from '../decode';
import { withDefaults } from './defaults';
import { immutableChanges } from './immutable';
import { newFaults, type KindModel } from './kind-model';
import { validate } from './validation/validate';

export function builtInModel(kind: string, struct: string, minor: number): KindModel {
  const updateSettings = { kind, minor, isCreation: false };
  return {
    decode(body) {
      const decoded = decode(body, struct, minor);
      return { ...decoded, body: withDefaults(decoded.body, struct) };
    },
    stored: body => withAssignedFields(body, struct),
    validate(body, old) {
      if (typeof old === 'string') {
        return validate({ ...body, status: undefined }, struct, { kind, minor, isCreation: old === 'none' });
      }
      const updated = preparedForUpdate(body, old, struct);
      // The beta versions of a kind have other defaults, which are not modelled.
      const changes = struct.includes('beta') ? [] : immutableChanges(kind, { old, updated, minor });
      return [
        ...changes,
        ...newFaults(validate(updated, struct, updateSettings, old), () => validate(old, struct, updateSettings)),
      ];
    },
  };
}
