// Disentangled attention, fused. A workgroup takes one head of one query: its threads share out the keys to score,
// then each mixes one dimension of the values.

struct Arguments { heads: u32, scale: f32 }
struct Query { token: u32, start: u32, length: u32, spare: u32 }

@group(0) @binding(0) var<storage, read> arguments: Arguments;
// In both, a row is a query, a key and a value.
@group(0) @binding(1) var<storage, read> tokens: array<vec4f>;
@group(0) @binding(2) var<storage, read> positions: array<vec4f>;
@group(0) @binding(3) var<storage, read> queries: array<Query>;
@group(0) @binding(4) var<storage, read> buckets: array<u32>;
@group(0) @binding(5) var<storage, read_write> y: array<f32>;

const HEAD_VECTORS = THREADS / 4u;

var<workgroup> scores: array<f32, MAX_TOKENS>;

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let query = queries[group.y];
    let hidden = arguments.heads * HEAD_VECTORS;
    let head = group.x * HEAD_VECTORS;
    let own = query.token * 3u * hidden + head;
    for (var j = thread; j < query.length; j += THREADS) {
        let other = (query.start + j) * 3u * hidden + head;
        let position = buckets[MAX_TOKENS - 1u + query.token - query.start - j] * 3u * hidden + head;
        var sum = vec4f();
        for (var d = 0u; d < HEAD_VECTORS; d++) {
            let key = tokens[other + hidden + d];
            sum += tokens[own + d] * (key + positions[position + hidden + d]) + key * positions[position + d];
        }
        scores[j] = dot(sum, vec4f(arguments.scale));
    }
    workgroupBarrier();

    var highest = scores[0];
    for (var j = 1u; j < query.length; j++) {
        highest = max(highest, scores[j]);
    }
    var total = 0.0;
    var mixed = 0.0;
    for (var j = 0u; j < query.length; j++) {
        let weight = exp(scores[j] - highest);
        total += weight;
        mixed += weight * tokens[((query.start + j) * 3u + 2u) * hidden + head + thread / 4u][thread % 4u];
    }
    y[(group.y * arguments.heads + group.x) * THREADS + thread] = mixed / total;
}
