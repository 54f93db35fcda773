//! HashLife's table, from its own source file, under every interleaving and every
//! stale read that loom's model of the memory orderings allows.

#![cfg(test)]
#![allow(dead_code, reason = "the models use part of each file")]

mod models;
mod sync;
#[path = "../../../src/engine/hash/store/table.rs"]
mod table;
mod words;
