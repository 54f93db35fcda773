use std::sync::Arc;

use loom::thread;

use crate::{
    sync::{AtomicU32, Ordering::Relaxed},
    table::{Entry, Id, Resizable, Seeker, Table},
};

/// A number. Keys that are alike but for their lowest four bits have one bucket and one tag.
#[derive(Default)]
struct Number(AtomicU32);

impl Entry for Number {
    type Key = u32;

    fn set_key(&self, key: u32) {
        self.0.store(key, Relaxed);
    }

    fn key(&self) -> u32 {
        self.0.load(Relaxed)
    }

    fn hash(key: &u32) -> u64 {
        u64::from(key >> 4) << 55
    }
}

/// Runs `job` on this thread with `false` and on another with `true`.
fn on_two_threads<S: 'static, T: 'static>(
    shared: &Arc<S>,
    job: impl Fn(&S, bool) -> T + Copy + 'static,
) -> [T; 2] {
    let theirs = Arc::clone(shared);
    let other = thread::spawn(move || job(&theirs, true));
    [job(shared, false), other.join().unwrap()]
}

/// A table of two buckets, with that many keys in the first, each with a tag of its own.
fn table_holding(count: u32) -> Arc<Table<Number>> {
    let mut table = Table::new().unwrap();
    table.intern(&(0..count).map(|at| (100 + at) << 4).collect::<Vec<_>>());
    Arc::new(table)
}

/// As a worker does it. Whoever is given an id must be able to read its entry.
fn look_up(table: &Table<Number>, key: u32) -> Option<Id> {
    let mut ids = [0];
    table.find_or_add(&[key], &mut ids, &mut (0..0), &mut Seeker::new(true))?;
    assert_eq!(table.entry(ids[0]).key(), key);
    Some(ids[0])
}

#[test]
fn two_threads_adding_one_key_get_one_id() {
    // In an empty bucket, at the end of a word of tags, in the last slot, and in the next bucket.
    for held in [0, 3, 11, 12] {
        loom::model(move || {
            let [a, b] = on_two_threads(&table_holding(held), |table, _| look_up(table, 0x21));
            assert!(a.is_some() && a == b);
        });
    }
}

#[test]
fn two_keys_that_race_for_a_slot_both_keep_their_ids() {
    for keys in [[0x21, 0x22], [0x21, 0x31]] {
        for held in [0, 3, 11] {
            loom::model(move || {
                let table = table_holding(held);
                let ids = on_two_threads(&table, move |table, second| {
                    look_up(table, keys[usize::from(second)])
                });
                assert!(ids[0].is_some() && ids[1].is_some() && ids[0] != ids[1]);
                assert_eq!(keys.map(|key| look_up(&table, key)), ids);
            });
        }
    }
}

#[test]
fn a_thread_that_sees_a_later_tag_before_an_earlier_one_adds_no_twin() {
    let mut model = loom::model::Builder::new();
    model.preemption_bound = Some(3);
    model.check(|| {
        let [a, b] = on_two_threads(&table_holding(3), |table, second| {
            if second {
                look_up(table, 0x31);
            }
            look_up(table, 0x21)
        });
        assert!(a.is_some() && a == b);
    });
}

#[test]
fn only_one_thread_gets_the_last_id() {
    loom::model(|| {
        let ids = on_two_threads(&table_holding(14), |table, second| {
            look_up(table, 0x21 + u32::from(second))
        });
        assert_eq!(ids.into_iter().flatten().collect::<Vec<_>>(), [15]);
    });
}

#[test]
fn two_threads_index_one_bucket_and_lose_no_entry() {
    loom::model(|| {
        let mut table = Table::new().unwrap();
        let keys = [0x21, 0x22, 0x31];
        table.intern(&keys);
        table.resize(16).unwrap();
        let table = Arc::new(table);
        on_two_threads(&table, |table, second| {
            table.index(if second { 1..3 } else { 3..4 }, true)
        });
        assert_eq!(keys.map(|key| look_up(&table, key)), [1, 2, 3].map(Some));
    });
}
