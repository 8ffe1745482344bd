import { createHmac, timingSafeEqual } from 'node:crypto';
import { InputError } from '../base/errors';
import { objectOf, parseJson, stringOf, valueAt } from '../base/json';
import { decodeText } from '../base/text';

/** The token of the request that HCP Terraform sends when someone saves the run task. Its other fields are dummies. */
const VERIFICATION_TOKEN = 'test-token';

export interface TaskRequest {
  /** Identifies the request. It stays the same when HCP Terraform sends the request again. */
  readonly id: string;
  /** The organization, workspace and run, for the log. */
  readonly label: string;
  readonly workspace: string;
  readonly stage: string;
  readonly token: string;
  readonly callbackUrl: string;
  readonly planUrl: string | undefined;
  readonly configurationUrl: string | undefined;
  readonly workingDirectory: string;
  /** Whether the server takes a list of outcomes. Older Terraform Enterprise takes only a message. */
  readonly takesOutcomes: boolean;
}

export function isSigned(body: Uint8Array, signature: string, key: string): boolean {
  const expected = Buffer.from(createHmac('sha512', key).update(body).digest('hex'));
  const given = Buffer.from(signature);
  return given.length === expected.length && timingSafeEqual(given, expected);
}

/** @throws InputError for a body that leaves no way to report a verdict. */
export function parseRequest(body: Uint8Array): TaskRequest | 'verification' {
  const payload = objectOf(parseJson(decodeText(body)));
  const optional = (name: string): string | undefined => stringOf(payload[name]) || undefined;
  const required = (name: string): string => {
    const value = optional(name);
    if (value === undefined) throw new InputError(`the body is not a run task request: it has no ${name}`);
    return value;
  };
  const token = required('access_token');
  if (token === VERIFICATION_TOKEN) return 'verification';
  const callbackUrl = required('task_result_callback_url');
  return {
    id: optional('task_result_id') ?? callbackUrl,
    label: ['organization_name', 'workspace_name', 'run_id'].map(name => optional(name) ?? '-').join('/'),
    workspace: optional('workspace_name') ?? '',
    // Terraform Enterprise has also spelled stages with a hyphen.
    stage: required('stage').replaceAll('-', '_'),
    token,
    callbackUrl,
    planUrl: optional('plan_json_api_url'),
    configurationUrl: optional('configuration_version_download_url'),
    workingDirectory: optional('workspace_working_directory') ?? '',
    takesOutcomes: valueAt(payload, ['capabilities', 'outcomes']) === true,
  };
}
