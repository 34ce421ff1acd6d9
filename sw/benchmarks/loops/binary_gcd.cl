// Stein's greatest common divisor, with a copy of the step for each operand in place of a swap.
// Either may be the greater at first, so the loop has two entries, and lanes change sides often.
uint odd_part(uint value) { return value >> (31 - clz(value & -value)); }

kernel void binary_gcd(global const uint* first, global const uint* second, global uint* divisors,
                       int count) {
  int id = get_global_id(0);
  if (id >= count) return;
  uint both = first[id] | second[id];
  uint x = odd_part(first[id]), y = odd_part(second[id]);
  if (x < y) goto reduce_y;

reduce_x:
  x -= y;
  if (x == 0) goto done;
  x = odd_part(x);
  if (x >= y) goto reduce_x;

reduce_y:
  y -= x;
  if (y == 0) goto done;
  y = odd_part(y);
  if (y >= x) goto reduce_y;
  goto reduce_x;

done:
  divisors[id] = (x + y) * (both & -both);
}
