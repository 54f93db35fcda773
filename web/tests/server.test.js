// The server's guards, on loopback and with no browser.

import assert from "node:assert/strict";
import { once } from "node:events";
import { request } from "node:http";
import { connect } from "node:net";
import { readFileSync } from "node:fs";
import { test } from "node:test";

import { scratch, serve } from "./harness.js";

const UPGRADE = { Connection: "Upgrade", Upgrade: "websocket", "Sec-WebSocket-Key": "dGhlIHNhbXBsZSBub25jZQ==", "Sec-WebSocket-Version": "13" };

function get(address, path, headers = {}) {
  const { hostname, port } = new URL(address);
  return new Promise((resolve, reject) => {
    const answer = (response, socket) => (resolve(response), (socket ?? response).destroy());
    request({ hostname, port, path, headers }).on("response", answer).on("upgrade", answer).on("error", reject).end();
  });
}

test("the address is on loopback, with a new secret of 128 bits", async (t) => {
  const [first, second] = [await serve(t, scratch(t), []), await serve(t, scratch(t), [])];
  assert.match(first.address, /^http:\/\/127\.0\.0\.1:\d+\/[0-9a-f]{32}\/$/);
  assert.notEqual(new URL(first.address).pathname, new URL(second.address).pathname);
  const port = Number(new URL(first.address).port).toString(16).toUpperCase().padStart(4, "0");
  const listeners = readFileSync("/proc/net/tcp", "utf8").match(new RegExp(`\\w+:${port}(?= \\w+:0000 0A)`, "g"));
  assert.deepEqual(listeners, [`0100007F:${port}`]);
});

test("nothing is served without the secret, or to another host or origin", async (t) => {
  const { address } = await serve(t, scratch(t), ["glider"]);
  const { pathname: secret, port, origin } = new URL(address);
  const status = async (path, headers) => (await get(address, path, headers)).statusCode;
  for (const [name, headers, granted] of [["", {}, 200], ["main.js", {}, 200], ["socket", UPGRADE, 101]]) {
    assert.equal(await status(secret + name, { ...headers, Origin: origin }), granted);
    assert.equal(await status(secret + name, { ...headers, Host: `localhost:${port}` }), granted);
    for (const wrong of ["/", `/${"0".repeat(32)}/`, `${secret.slice(0, -2)}/`, `${secret.slice(0, -1)}0/`]) {
      assert.equal(await status(wrong + name, headers), 403, wrong + name);
    }
    for (const other of [{ Host: `example.test:${port}` }, { Host: "127.0.0.1:1" }, { Origin: "http://example.test" }, { Origin: "http://127.0.0.1:1" }, { Origin: "null" }]) {
      assert.equal(await status(secret + name, { ...headers, ...other }), 403, JSON.stringify(other));
    }
  }
  for (const name of ["../Cargo.toml", "package.json", "plane"]) assert.equal(await status(secret + name), 404);
  assert.match((await get(address, secret)).headers["content-security-policy"], /default-src 'self'/);
  // The value is that of the example in RFC 6455.
  assert.equal((await get(address, `${secret}socket`, UPGRADE)).headers["sec-websocket-accept"], "s3pPLMBiTxaQ9kYGzzhZRbK+xOo=");
});

test("a connection that is silent or no HTTP holds up no other", async (t) => {
  const { address } = await serve(t, scratch(t), []);
  const { port, pathname } = new URL(address);
  const [silent, garbled] = [connect(port, "127.0.0.1"), connect(port, "127.0.0.1")];
  t.after(() => silent.on("error", () => {}).destroy());
  garbled.end("\0\x01 nonsense\r\n\r\n");
  assert.match(String((await once(garbled, "data"))[0]), /^HTTP\/1.1 400/);
  assert.equal((await get(address, pathname)).statusCode, 200);
});

test("a port that is taken is an error, and Ctrl-C gives status 130", async (t) => {
  const first = await serve(t, scratch(t), []);
  const second = await serve(t, scratch(t), ["--port", new URL(first.address).port]);
  assert.deepEqual(await second.ended, [1, null]);
  first.server.kill("SIGINT");
  assert.deepEqual(await first.ended, [130, null]);
});
