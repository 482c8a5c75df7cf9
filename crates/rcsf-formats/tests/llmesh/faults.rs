//! Damaged and hostile assets.

use rcsf_scene::{Budget, ErrorKind, Limit};

use crate::fixture::*;

fn small() -> Vec<u8> {
    write(&character(vec![mesh("cuff", vec![stretch(30..31)])])).remove(0).bytes
}

#[track_caller]
fn assert_refused(bytes: &[u8], words: &str) {
    let error = try_read(bytes, &[], &Budget::default()).expect_err(words);
    assert!(error.to_string().contains(words), "{error}");
}

#[test]
fn false_counts_nesting_and_bombs_are_refused() {
    assert_refused(b"glTF", "not binary LLSD");
    assert_refused(b"[\xff\xff\xff\xff!!", "cut short");
    assert_refused(b"b\xff\xff\xff\xff", "cut short");
    assert_refused(&b"[\0\0\0\x01".repeat(100_000), "deeper or longer");
    assert_refused(&[&b"[\xff\xff\xff\xff"[..], &[b'!'; 300_000]].concat(), "deeper or longer");
    assert_refused(&pack(&[]), "no level of detail");
    assert_refused(&pack(&[("high_lod", &vec![0; 65 << 20])]), "more than any mesh holds");
    assert_refused(&pack(&[("high_lod", b"[\0\0\0\0]")]), "0 faces");
    assert_refused(&small()[..small().len() - 1], "past the end");
}

#[test]
fn the_budget_holds() {
    for limit in [Limit::Vertices, Limit::DecodedBytes] {
        let outcome = try_read(&small(), &[], &Budget::default().with_limit(limit, 40));
        assert_eq!(outcome.unwrap_err().kind(), ErrorKind::OverBudget);
    }
}

#[test]
fn no_changed_byte_makes_a_panic() {
    let (asset, budget) = (small(), Budget::default());
    let blocks = ["skin", "high_lod", "rcsf_looks"].map(|name| (name, block(&asset, name)));
    let mut refusals = 0;
    for (which, at) in
        (0..blocks.len()).flat_map(|which| (0..blocks[which].1.len()).map(move |at| (which, at)))
    {
        let mut changed = blocks.clone();
        changed[which].1[at] ^= [0xff, 0x41][at % 2];
        let bytes = pack(&changed.each_ref().map(|(name, bytes)| (*name, &bytes[..])));
        refusals += usize::from(try_read(&bytes, &[], &budget).is_err());
    }
    assert!(refusals > 100);
    for at in 0..400 {
        assert!(try_read(&asset[..at], &[], &budget).is_err());
        _ = try_read(&[&asset[..at], &[!asset[at]], &asset[at + 1..]].concat(), &[], &budget);
    }
}
