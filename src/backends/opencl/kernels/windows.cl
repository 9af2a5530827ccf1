// Pooling and resizing. A work-item has one element of the result, so neighbours read neighbouring channels.

KERNEL pool(PoolJob job, global const Element* in, global Element* out) {
  if (get_global_id(0) >= job.count) return;
  const int at = get_global_id(0), line = at / job.channels / job.columns.output;
  Sum total = 0;
  int count = 0;
  for (int tap_y = 0; tap_y < job.rows.filter; ++tap_y) {
    const int y = position_of(job.rows, line % job.rows.output, tap_y);
    for (int tap_x = 0; y >= 0 && tap_x < job.columns.filter; ++tap_x) {
      const int x = position_of(job.columns, at / job.channels % job.columns.output, tap_x);
      if (x < 0) continue;
      const int pixel = (line / job.rows.output * job.rows.input + y) * job.columns.input + x;
      const Sum value = decode(in[pixel * job.channels + at % job.channels], job.input);
      total = count++ == 0 ? value : job.kind == pool_max ? larger(total, value) : add(total, value);
    }
  }
#ifdef REAL
  if (job.kind == pool_average) total /= count;
#else
  if (job.kind == pool_average) total = (total > 0 ? total + count / 2 : total - count / 2) / count;
#endif
  out[at] = job.kind == pool_sum ? finish(total, job.scaling, job.result) : encode(total, job.result);
}

KERNEL resize(ResizeJob job, global const Element* in, global const Blend* rows, global const Blend* columns,
              global Element* out) {
  if (get_global_id(0) >= job.count) return;
  const int at = get_global_id(0), line = at / job.channels / job.width;
  const Blend y = rows[line % job.height], x = columns[at / job.channels % job.width];
  const int line_size = job.input_width * job.channels;
  in += line / job.height * job.input_height * line_size + at % job.channels;
  const Element upper_left = in[y.low * line_size + x.low * job.channels];
  const Element upper_right = in[y.low * line_size + x.high * job.channels];
  const Element lower_left = in[y.high * line_size + x.low * job.channels];
  const Element lower_right = in[y.high * line_size + x.high * job.channels];
  if (job.is_nearest) {
    out[at] = upper_left;
    return;
  }
  // In the reference's order, on which uint8 results depend.
  const float blended = upper_left * (1 - y.weight) * (1 - x.weight) + lower_left * y.weight * (1 - x.weight) +
                        upper_right * (1 - y.weight) * x.weight + lower_right * y.weight * x.weight;
#ifdef REAL
  out[at] = blended;
#else
  if (job.flip == 0) {
    out[at] = convert_uchar_sat(blended + 0.5f);
    return;
  }
  const int down = y.weight, along = x.weight;
  const int left = as_char(upper_left) * (1024 - down) + as_char(lower_left) * down;
  const int right = as_char(upper_right) * (1024 - down) + as_char(lower_right) * down;
  out[at] = convert_char_sat(rounding_shift_right(left * (1024 - along) + right * along, 20));
#endif
}
