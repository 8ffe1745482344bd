import { Agent as HttpAgent } from 'node:http';
import { Agent as HttpsAgent } from 'node:https';
import { BlockList, isIP } from 'node:net';
import { checkServerIdentity, type PeerCertificate } from 'node:tls';
import type { ClientOptions, Credentials } from './credentials';

/** Keeps connections open, and goes through the kubeconfig's `proxy-url` or else the environment's proxy. */
export async function agentFor(
  server: URL,
  proxyUrl: string | undefined,
  tls: Omit<Credentials, 'headers'>,
  env: ClientOptions['env'],
): Promise<HttpAgent> {
  const isSecure = server.protocol === 'https:';
  const options = { ...tls, keepAlive: true };
  const proxy = proxyUrl || proxyFromEnvironment(server, env);
  if (!proxy) return isSecure ? new HttpsAgent(options) : new HttpAgent(options);
  if (proxy.startsWith('socks')) {
    // Go lets the proxy resolve names, which this library does for socks5h only.
    const agent = new (await import('socks-proxy-agent')).SocksProxyAgent(
      proxy.replace(/^socks5:/, 'socks5h:'),
      options,
    );
    // The library would check the certificate of an IP address against the name "localhost".
    const name = tls.servername ?? server.hostname.replace(/^\[|\]$/g, '');
    Object.assign(agent.options, {
      checkServerIdentity: (_: string, peer: PeerCertificate) => checkServerIdentity(name, peer),
    });
    return agent;
  }
  const { HttpProxyAgent, HttpsProxyAgent } = await import('hpagent');
  return isSecure ? new HttpsProxyAgent({ ...options, proxy }) : new HttpProxyAgent({ ...options, proxy });
}

/** The proxy by Go's rules, as in the provider: NO_PROXY takes CIDR ranges and parent domains; loopback is direct. */
export function proxyFromEnvironment({ protocol, hostname, port }: URL, env: ClientOptions['env']): string | undefined {
  const variable = (name: string): string | undefined => env[name.toUpperCase()] || env[name];
  const proxy = variable(`${protocol.slice(0, -1)}_proxy`);
  const host = hostname.replace(/^\[|\]$/g, '');
  const hostAndPort = `${hostname}:${port || (protocol === 'https:' ? 443 : 80)}`;
  const exemptions = `localhost,127.0.0.0/8,::1,${variable('no_proxy') ?? ''}`.toLowerCase().split(/\s*,\s*/);
  const isExempt = (entry: string): boolean => {
    const suffix = entry.replace(/^\*?\.?/, '.');
    return (
      entry === '*' ||
      isInRange(host, entry) ||
      [host, hostAndPort].some(name => name === entry || name.endsWith(suffix))
    );
  };
  if (!proxy || exemptions.filter(Boolean).some(isExempt)) return undefined;
  return proxy.includes('://') ? proxy : `http://${proxy}`;
}

function isInRange(host: string, cidr: string): boolean {
  const [, network = '', bits = ''] = /^(.+)\/(\d+)$/.exec(cidr) ?? [];
  const version = isIP(host);
  if (version === 0 || isIP(network) !== version || Number(bits) > (version === 4 ? 32 : 128)) return false;
  const [range, family] = [new BlockList(), version === 4 ? 'ipv4' : 'ipv6'] as const;
  range.addSubnet(network, Number(bits), family);
  return range.check(host, family);
}
