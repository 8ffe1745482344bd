import { createReadStream, readFileSync, statSync } from 'node:fs';
import { InputError, systemCause } from '../../base/errors';
import { MAX_PLAN_BYTES, PlanError } from '../../terraform/plan/refusals';

export type ByteStream = AsyncIterable<Uint8Array>;

/** The file may be a named pipe. */
export async function readFileBytes(path: string): Promise<Uint8Array> {
  try {
    const stats = statSync(path);
    if (stats.size > MAX_PLAN_BYTES) throw new PlanError('too-large');
    return stats.isFile() ? readFileSync(path) : await readStreamBytes(createReadStream(path));
  } catch (error) {
    if (error instanceof InputError) throw error;
    throw new InputError(`cannot read the plan: ${systemCause(error)}. Write it with: terraform plan -out plan.tfplan`);
  }
}

/** Stops reading at the size limit, so that an endless stream is refused quickly. */
export async function readStreamBytes(stream: ByteStream): Promise<Uint8Array> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of stream) {
    size += chunk.byteLength;
    if (size > MAX_PLAN_BYTES) throw new PlanError('too-large');
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}
