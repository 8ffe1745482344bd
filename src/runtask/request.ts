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
  const expectedBytes = Buffer.from(createHmac('sha512', key).update(body).digest('hex'));
  const givenBytes = Buffer.from(signature);
  return givenBytes.length === expectedBytes.length && timingSafeEqual(givenBytes, expectedBytes);
}

/** @throws InputError for a body that leaves no way to report a verdict. */
export function parseRequest(body: Uint8Array): TaskRequest | 'verification' {
  const payload = objectOf(parseJson(decodeText(body)));
  const optionalField = (name: string): string | undefined => stringOf(payload[name]) || undefined;
  const requiredField = (name: string): string => {
    const value = optionalField(name);
    if (value === undefined) throw new InputError(`the body is not a run task request: it has no ${name}`);
    return value;
  };
  const token = requiredField('access_token');
  if (token === VERIFICATION_TOKEN) return 'verification';
  const callbackUrl = requiredField('task_result_callback_url');
  return {
    id: optionalField('task_result_id') ?? callbackUrl,
    label: ['organization_name', 'workspace_name', 'run_id'].map(name => optionalField(name) ?? '-').join('/'),
    workspace: optionalField('workspace_name') ?? '',
    // Terraform Enterprise has also spelled stages with a hyphen.
    stage: requiredField('stage').replaceAll('-', '_'),
    token,
    callbackUrl,
    planUrl: optionalField('plan_json_api_url'),
    configurationUrl: optionalField('configuration_version_download_url'),
    workingDirectory: optionalField('workspace_working_directory') ?? '',
    takesOutcomes: valueAt(payload, ['capabilities', 'outcomes']) === true,
  };
}
