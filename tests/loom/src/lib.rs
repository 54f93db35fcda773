//! HashLife's table and exchange, from their own source files, under every interleaving and every
//! stale read that loom's model of the memory orderings allows.

#![cfg(test)]
#![allow(dead_code, reason = "the models use part of each file")]

#[path = "../../../src/engine/hash/two_states/step/exchange.rs"]
mod exchange;
mod models;
mod sync;
#[path = "../../../src/engine/hash/two_states/store/table.rs"]
mod table;
mod words;
