// y = layer norm of x + residual, a workgroup for each row.

struct Arguments { columns: u32, epsilon: f32 }

@group(0) @binding(0) var<storage, read> arguments: Arguments;
@group(0) @binding(1) var<storage, read> x: array<f32>;
@group(0) @binding(2) var<storage, read> residual: array<f32>;
@group(0) @binding(3) var<storage, read> affine: array<f32>;
@group(0) @binding(4) var<storage, read_write> y: array<f32>;

// Each thread's sum and sum of squares.
var<workgroup> shares: array<vec2f, THREADS>;

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let columns = arguments.columns;
    let row = group.y * columns;
    var share = vec2f();
    for (var column = thread; column < columns; column += THREADS) {
        let value = x[row + column] + residual[row + column];
        share += vec2f(value, value * value);
    }
    shares[thread] = share;
    workgroupBarrier();

    var means = vec2f();
    for (var other = 0u; other < THREADS; other++) {
        means += shares[other];
    }
    means /= f32(columns);
    let inverse = inverseSqrt(max(means.y - means.x * means.x, 0.0) + arguments.epsilon);
    for (var column = thread; column < columns; column += THREADS) {
        let value = x[row + column] + residual[row + column];
        y[row + column] = (value - means.x) * inverse * affine[column] + affine[columns + column];
    }
}
