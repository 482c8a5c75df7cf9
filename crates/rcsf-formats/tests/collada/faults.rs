//! Damaged files, and the Budget.

use rcsf_scene::{Budget, ErrorKind, Limit};

use crate::fixture::{Files, character, document, try_read};

#[test]
fn a_fault_is_refused_with_its_line() {
    let cases = [
        ("<p>0 1 2</p>", "<p>0 1 3</p>", "point that does not exist"),
        ("<p>0 1 2</p>", "<p>0 1 2 0</p>", "do not add up"),
        ("<p>0 1 2</p>", "<p>0 1 x</p>", "\"x\" is not an index"),
        ("<vcount>1 1 2", "<vcount>1 1 4000000000", "do not add up"),
        ("<v>0 0", "<v>2 0", "joint or a weight that does not exist"),
        ("hips arm<", "hips<", "1 joints and 2 matrices"),
        (">0 0 1 1 0 0 0 1 0<", ">0 0 1<", "1 points, and its mesh 3"),
        (r##"<morph source="#tri""##, r##"<morph source="#skin""##, "its own source"),
        (r##"url="#skin""##, r##"url="#coat""##, "no <controller> \"#coat\""),
        ("<translate>1 0 0", "<translate>1 0", "2 numbers, not 3"),
        ("<translate>1 0 0</translate>", r##"<instance_node url="#hips"/>"##, "instance of itself"),
        (r#"INPUT-array">0 1"#, r#"INPUT-array">1 0"#, "do not rise"),
        (">0 90<", ">0 90 0<", "3 numbers for 2 keys"),
        ("<scene>", r#"<asset><unit meter="0"/></asset><scene>"#, "positive number"),
        ("COLLADA", "X3D", "not <COLLADA>"),
    ];
    for (good, bad, cause) in cases {
        let error =
            try_read(&character().replace(good, bad), &Files::new(), &Budget::default()).expect_err(bad);
        assert!(error.cause().contains(cause), "{bad}: {error}");
        assert!(error.kind() == ErrorKind::Corrupt && error.place().unwrap().starts_with("line"), "{error}");
    }
}

#[test]
fn a_file_that_is_cut_is_refused() {
    let text = character();
    for length in (1..text.len()).step_by(7) {
        assert!(try_read(&text[..length], &Files::new(), &Budget::default()).is_err(), "{length}");
    }
}

#[test]
fn no_number_in_any_place_makes_it_panic() {
    let (text, mut outcomes) = (character(), [0; 2]);
    for (place, _) in text.match_indices(|c: char| c.is_ascii_digit()) {
        for number in ["", "-1", "0", "7", "3e38", "1e-44", "4294967295", "NaN"] {
            let changed = format!("{}{number}{}", &text[..place], &text[place + 1..]);
            outcomes[usize::from(try_read(&changed, &Files::new(), &Budget::default()).is_ok())] += 1;
        }
    }
    assert!(outcomes.iter().all(|&count| count > 100), "{outcomes:?}");
}

#[test]
fn each_limit_holds() {
    for (limit, most) in [
        (Limit::Nodes, 2),
        (Limit::Vertices, 2),
        (Limit::Keys, 20),
        (Limit::Depth, 3),
        (Limit::DecodedBytes, 12_000),
    ] {
        let error =
            try_read(&character(), &Files::new(), &Budget::default().with_limit(limit, most)).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::OverBudget, "{limit:?}");
    }
}

#[test]
fn instances_that_double_at_each_level_meet_the_budget() {
    let level = |n| {
        format!(r##"<node id="n{n}"><instance_node url="#n{0}"/><instance_node url="#n{0}"/></node>"##, n + 1)
    };
    let levels: String = (0..40).map(level).collect();
    let text = document(
        &format!(r#"<library_nodes>{levels}<node id="n40"/></library_nodes>"#),
        r##"<node><instance_node url="#n0"/></node>"##,
    );
    let error =
        try_read(&text, &Files::new(), &Budget::default().with_limit(Limit::Nodes, 5000)).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::OverBudget);
}
