import { once } from '../../base/collections';
import { readsAsName, wordsOfName } from './ordinary';

/** Words that the keys of Helm values and the fields of Kubernetes objects are made of, in the singular. */
const WORDS = `
access account acl action active adapter add additional addon addr address admin admission advanced affinity after age
agent aggregate alert alerting alertmanager algorithm alias alive all allow allowed alpha always and annotation
anonymous anti api apiserver app append application architecture archive arg argo argocd argument arn array asset
attach attempt attribute audit auth authentication authorization auto automount autoscaler autoscaling available
average aws azure backend backoff backup balancer banner base basic batch bearer before behavior beta bind binding
blob block body boolean boot bootstrap broker bucket budget buffer build bundle burst cache capability capacity case
cert certificate challenge change channel chart check checksum chunk cidr claim class clean cleanup client cloud
cluster code collector com command common compactor component compression concurrency concurrent condition conf config
configmap configuration connect connection connector console constraint consumer container content context control
controller cookie copy core cors count cpu crd create credential cron crt csi current custom customization daemon
daemonset dashboard data database datasource day deadline debug default definition delay delete deny deploy deployment
description desired destination dev device dex digest dir directory disable disabled discovery disk display disruption
distributor dns docker document domain down drain driver drop dsn dual duration dynamic edge egress elasticsearch
election email empty enable enabled encoding encryption end endpoint enforce enforced engine entry env environment
ephemeral error escalation etcd evaluation event eviction example exclude exec executor existing expiration export
exporter expose exposed expression extension external extra factor failure fallback false family feature field file
filename filesystem filter first flag flush folder for force format forward forwarded from frontend full fullname gate
gateway gcp gcs general generate generic get git github gitlab global google grace grafana greeting group grpc handler
hard hash header headless health helm high history honor hook horizontal host hostname hour hpa http https hub iam
identity idle ignore image immutable import include index info infra ingester ingress ini init initial inject injector
input insecure install instance integer integration interface internal interval ips issuer item java jitter job json
jvm jwt kafka keda keep key keystore kind kms kube kubelet kubernetes label last latency ldap leader legacy length
level license lifecycle limit link linux list listen listener liveness load local location lock log logging login loki
mail main manage managed management manager manifest map mapping master match matcher max maximum medium member
memcached memory mesh message meta metadata method metric middleware migration min minimum minio minute misc mode
model module mongodb monitor monitoring mount multi mutating mysql name namespace net network never new nginx node non
not note notification null num number oauth object off oidc old only openshift opentelemetry operator opt option
optional order org origin otel out output override owner pagerduty parallelism param parameter parent pass passphrase
password patch path pattern pause pdb peer per percent percentage period permission persistence persistent pin
pipeline plain plugin pod policy poll pool port post postgres postgresql pre preferred prefix present preset primary
priority private privilege privileged probe process processor prod profile project prom prometheus protocol provider
provision provisioner provisioning proxy prune psp public publish pull push pvc querier query queue quorum quota
rabbitmq range rate rbac read readiness ready realm receiver record recording recreate redirect redis ref refresh
regex region registry relabel relabeling release reload reloader remote replica replication repo report repository
request require required reset resolver resource response restart restore retain retention retry revision role rolling
rollout root rotation route router routing rule ruler run runner runtime salt saml sample sampling sasl scale scaled
scaling schedule scheduler schema scheme scope scrape script search seccomp second secondary secret secure security
seed selector self send sentinel server service session set setting severity sha shard share shared shutdown side
sidecar sign signing single sink site size skip slack smtp snapshot snippet socket soft source spec spread sql ssh ssl
sso stable stack staging standalone start startup state stateful statefulset static stats status step storage store
strategy stream strict string sub subject subnet success suffix support surge sync sysctl system table tag taint
target task tcp team telemetry template tenant termination test text thanos thread threshold tier time timeout
timestamp timezone title tls token toleration topic topology total trace tracing traffic transport trigger true trust
trusted ttl type udp uid unavailable unit update upgrade upstream uri url usage use user username utilization
validating validation value var variable vault verb verbose verify version vertical view visible volume vpa vpc wait
wal watch web webhook weight when whitelist window with worker workflow working workload workspace write yaml zone`;

/** Such as `db`, or the `v` and `1` of `v1beta1`. */
const TOO_SHORT_TO_TELL = /^(?:[a-z]{1,2}|\d{1,3})$/;

const commonWords = once(() => new Set(WORDS.split(/\s/)));

/** Whether a name such as `imagePullPolicy` is made only of words that are common in charts or pass `isPublicWord`. */
export function isCommonName(name: string, isPublicWord: (word: string) => boolean = () => false): boolean {
  return (
    readsAsName(name) &&
    wordsOfName(name).every(word => TOO_SHORT_TO_TELL.test(word) || isCommonWord(word) || isPublicWord(word))
  );
}

function isCommonWord(word: string): boolean {
  return [word, word.replace(/s$/, ''), word.replace(/es$/, ''), word.replace(/ies$/, 'y')].some(form =>
    commonWords().has(form),
  );
}
