// Prints the same line as Tally.java.
const expected = Number(process.env.BENCH_ROWS);
let rows = 0;
let checksum = 0;
let first;
let firstMillis;

export function main({ row }) {
  if (rows++ === 0) {
    first = process.hrtime.bigint();
    firstMillis = Date.now();
  }
  checksum += Number(row.id);
  if (rows === expected) {
    const nanos = process.hrtime.bigint() - first;
    console.log(`tally rows=${rows} checksum=${checksum} nanos=${nanos} firstMillis=${firstMillis} p50=0 p99=0 end`);
  }
}
