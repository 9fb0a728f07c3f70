// Runs the user's script in the child process, on Bun, Deno or Node. See Child.java for the protocol.
// It comes in on standard input, so that packages are resolved from the script's own folder. A
// runtime may then take it for either kind of module, hence the dynamic imports.
(async () => {
  const { default: process } = await import("node:process");
  const { once } = await import("node:events");
  const { openSync, writeSync } = await import("node:fs");
  const { connect } = await import("node:net");
  const { inspect } = await import("node:util");
  const { Worker } = await import("node:worker_threads");

  const NAN = "\u0000NaN";
  const NAN_IN_JSON = JSON.stringify(NAN);
  const { PGREFLEX_SOCKET, PGREFLEX_PROGRESS, PGREFLEX_SCRIPT } = process.env;

  // Ends this process when the host goes. It has its own thread, as the script may never yield.
  async function lifeline() {
    const { default: process } = await import("node:process");
    const { connect } = await import("node:net");
    const { parentPort, workerData } = await import("node:worker_threads");
    const die = () => process.kill(workerData.pid, "SIGKILL");
    connect(workerData.path, () => parentPort.postMessage("tied"))
      .on("error", die)
      .on("close", die)
      .resume();
  }

  async function load() {
    const script = await import(PGREFLEX_SCRIPT);
    const main = script.main ?? script.default?.main;
    if (typeof main !== "function") {
      throw new TypeError("it exports no function named main");
    }
    const gap = script.gap ?? script.default?.gap;
    return (event) => (event.gap === undefined ? main(event) : gap?.(event.gap));
  }

  async function* batchesOfLines(socket) {
    let rest = "";
    for await (const chunk of socket.setEncoding("utf8")) {
      const lines = chunk.split("\n");
      lines[0] = rest + lines[0];
      rest = lines.pop();
      yield lines;
    }
  }

  function parse(line) {
    return line.includes(NAN_IN_JSON)
      ? JSON.parse(line, (_, value) => (value === NAN ? NaN : value))
      : JSON.parse(line);
  }

  function describe(thrown) {
    const isError = thrown?.name && thrown.message;
    const reason = isError ? `${thrown.name}: ${thrown.message}` : inspect(thrown);
    return { reason, trace: thrown?.stack ?? reason, outage: thrown?.outage === true };
  }

  // A signal to the whole process group is for the host, which ends this process when it is ready.
  process.on("SIGINT", () => {}).on("SIGTERM", () => {});

  const progress = openSync(PGREFLEX_PROGRESS, "r+");
  const begun = new Float64Array(1);
  const begunBytes = new Uint8Array(begun.buffer);
  const host = connect(PGREFLEX_SOCKET);
  await once(host, "connect");
  const workerData = { path: PGREFLEX_SOCKET, pid: process.pid };
  await once(new Worker(`(${lifeline})()`, { eval: true, workerData }), "message");

  // A failure is caught inside the loop, since leaving that would close the socket.
  const answer = (outcome) => host.write(JSON.stringify(outcome) + "\n");
  const failAndWait = (thrown) => new Promise(() => answer(describe(thrown)));

  const main = await load().catch(failAndWait);
  answer({});
  let result;
  for await (const lines of batchesOfLines(host)) {
    for (const line of lines) {
      try {
        if (line === "" || line === "?") {
          answer(line === "" ? {} : { result });
          continue;
        }
        begun[0]++;
        writeSync(progress, begunBytes, 0, begunBytes.length, 0);
        result = main(parse(line));
        if (result?.then) result = await result;
      } catch (thrown) {
        await failAndWait(thrown);
      }
    }
  }
})();
