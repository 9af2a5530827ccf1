// Convolutions and matrix products. Weights are [tap][input of a group][output].

enum { tile_depth = 16, side = 8, share = tile_side / side, fetches = tile_side * tile_depth / group_size };

/// Each work-item has `share` rows and columns of the tile, `side` apart.
void multiply_tiles(local const Sum* a, local const Sum* b, Sum sums[share][share]) {
  const int row = get_local_id(0) / side, column = get_local_id(0) % side;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int k = 0; k < tile_depth; ++k) {
#pragma unroll
    for (int i = 0; i < share * share; ++i) {
      sums[i / share][i % share] = multiply_add(a[(row + i / share * side) * tile_depth + k],
                                                b[k * tile_side + column + i % share * side], sums[i / share][i % share]);
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);
}

void put_sum(global Element* out, int at, Sum sum, Scaling scaling, Coding coding, int gives_sums) {
  if (gives_sums) {
    ((global Sum*)out)[at] = sum;
  } else {
    out[at] = finish(sum, scaling, coding);
  }
}

int tiles_in(int size) { return (size - 1) / tile_side + 1; }

/// The pixels are the rows of a matrix product, and each group of channels is a product of its own.
KERNEL tiled_conv(ConvJob job, global const Element* in, global const Weight* weights, global const Sum* biases,
                  global const Scaling* scalings, global Element* out) {
  local Sum a[tile_side * tile_depth], b[tile_depth * tile_side];
  const int item = get_local_id(0);
  const int groups = job.outputs / job.group_outputs, across = tiles_in(job.group_outputs);
  const int left = get_group_id(0) % across * tile_side, group = get_group_id(0) / across % groups;
  const int top = get_group_id(0) / across / groups * tile_side;
  const int pixels = job.images * job.rows.output * job.columns.output;
  const int depth = job.rows.filter * job.columns.filter * job.group_inputs;
  const int first_output = group * job.group_outputs;

  int images[fetches], ys[fetches], xs[fetches];
  for (int i = 0; i < fetches; ++i) {
    const int pixel = top + min((item + i * group_size) / tile_depth, pixels - 1 - top);
    xs[i] = pixel % job.columns.output;
    ys[i] = pixel / job.columns.output % job.rows.output;
    images[i] = pixel / job.columns.output / job.rows.output;
  }
  Sum sums[share][share] = {{0}};
  for (int first = 0; first < depth; first += tile_depth) {
    const int k = first + item % tile_depth, tap = k / job.group_inputs;
    const int channel = group * job.group_inputs + k % job.group_inputs;
    const int tap_y = tap / job.columns.filter, tap_x = tap % job.columns.filter;
    for (int i = 0; i < fetches; ++i) {
      const int place = item + i * group_size;
      const int y = position_of(job.rows, ys[i], tap_y), x = position_of(job.columns, xs[i], tap_x);
      a[place] = k < depth && y >= 0 && x >= 0
                     ? decode(in[((images[i] * job.rows.input + y) * job.columns.input + x) * job.channels + channel], job.input)
                     : 0;
      const int row = first + place / tile_side, column = left + place % tile_side;
      b[place] = row < depth && column < job.group_outputs ? weights[row * job.outputs + first_output + column] : 0;
    }
    multiply_tiles(a, b, sums);
  }
  for (int i = 0; i < share * share; ++i) {
    const int row = item / side + i / share * side, column = left + item % side + i % share * side;
    if (row >= pixels - top || column >= job.group_outputs) continue;
    const int output = first_output + column;
    put_sum(out, (top + row) * job.outputs + output, add(sums[i / share][i % share], biases[output]),
            scalings[output], job.result, job.gives_sums);
  }
}

/// For depthwise layers and for few pixels. A work-item has one channel of a few neighbouring pixels.
KERNEL direct_conv(ConvJob job, global const Element* in, global const Weight* weights, global const Sum* biases,
                   global const Scaling* scalings, global Element* out) {
  const int output = get_global_id(0) % job.outputs, runs = (job.columns.output - 1) / direct_pixels + 1;
  const int left = get_global_id(0) / job.outputs % runs * direct_pixels, line = get_global_id(0) / job.outputs / runs;
  if (line >= job.images * job.rows.output) return;
  const int count = min((int)direct_pixels, job.columns.output - left);
  in += output / job.group_outputs * job.group_inputs;
  Sum sums[direct_pixels] = {0};
  for (int tap = 0; tap < job.rows.filter * job.columns.filter; ++tap) {
    const int y = position_of(job.rows, line % job.rows.output, tap / job.columns.filter);
#pragma unroll
    for (int i = 0; i < direct_pixels; ++i) {
      const int x = position_of(job.columns, left + i, tap % job.columns.filter);
      if (i >= count || y < 0 || x < 0) continue;
      const int pixel = (line / job.rows.output * job.rows.input + y) * job.columns.input + x;
      for (int k = 0; k < job.group_inputs; ++k) {
        sums[i] = multiply_add(decode(in[pixel * job.channels + k], job.input),
                               weights[(tap * job.group_inputs + k) * job.outputs + output], sums[i]);
      }
    }
  }
  for (int i = 0; i < count; ++i) {
    put_sum(out, (line * job.columns.output + left + i) * job.outputs + output, add(sums[i], biases[output]),
            scalings[output], job.result, job.gives_sums);
  }
}

/// `starts` has the offsets of each pair of matrices.
KERNEL matmul(MatMulJob job, global const Element* first, global const Element* second, global const int2* starts,
              global Element* out) {
  local Sum a[tile_side * tile_depth], b[tile_depth * tile_side];
  const int item = get_local_id(0), across = tiles_in(job.columns), down = tiles_in(job.rows);
  const int left = get_group_id(0) % across * tile_side, top = get_group_id(0) / across % down * tile_side;
  const int entry = get_group_id(0) / across / down;
  first += starts[entry].x;
  second += starts[entry].y;
  Sum sums[share][share] = {{0}};
  for (int done = 0; done < job.depth; done += tile_depth) {
    for (int place = item; place < tile_side * tile_depth; place += group_size) {
      const int row = top + place / tile_depth, a_k = done + place % tile_depth;
      const int column = left + place % tile_side, b_k = done + place / tile_side;
      a[place] = row < job.rows && a_k < job.depth ? decode(first[row * job.a_row_step + a_k * job.a_depth_step], job.a) : 0;
      b[place] = column < job.columns && b_k < job.depth
                     ? decode(second[b_k * job.b_depth_step + column * job.b_column_step], job.b)
                     : 0;
    }
    multiply_tiles(a, b, sums);
  }
  for (int i = 0; i < share * share; ++i) {
    const int row = top + item / side + i / share * side, column = left + item % side + i % share * side;
    if (row >= job.rows || column >= job.columns) continue;
    put_sum(out, (entry * job.rows + row) * job.columns + column, sums[i / share][i % share], job.scaling, job.result, job.gives_sums);
  }
}
