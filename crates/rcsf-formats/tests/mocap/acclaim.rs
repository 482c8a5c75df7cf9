//! ASF and AMC.

use rcsf_skeleton::Standard;

use crate::fixture::*;

/// One unit is 10 cm. The thigh's own X is the world's Y.
const ASF: &str = "# A comment
:version 1.10
:units
  length 0.254
  angle deg
:documentation
  begin with anything
:root
  order TX TY TZ RX RY RZ
  axis XYZ
  position 0 5 0
  orientation 0 0 0
:bonedata
  begin
    name hip
    direction 1 0 0
    length 1
    axis 0 0 0 XYZ
  end
  begin
    name thigh
    direction 0 0 1
    length 4
    axis 0 0 9.0e+001 XYZ
    dof rx ry
    limits (-160.0 20.0)
           (-inf inf)
  end
:hierarchy
  begin
    root hip
    hip thigh
  end
";
const AMC: &str =
    ":FULLY-SPECIFIED\n:DEGREES\n1\nroot 0 9 0 0 0 0\nthigh 90 0\n2\nroot 0 9 0 90 90 0\nthigh 0 0\n";

fn pair(asf: &str, amc: &str) -> Files {
    [("07.asf", asf), ("07_01.amc", amc)].map(|(name, text)| (name.to_owned(), text.into())).into()
}

fn take(asf: &str, amc: &str) -> Result<(Asset, Report), Error> {
    try_read(
        &pair(asf, amc),
        ReadOptions { fps: Some(RATE.into()), ..named("07_01.amc") },
        &Budget::default(),
    )
}

#[test]
fn a_bone_turns_about_its_own_axes_at_its_parents_end() {
    let (asset, report) = take(ASF, AMC).unwrap();
    assert_eq!((names(&asset), report), (vec!["root", "hip", "thigh", "thigh_End"], Report::default()));
    assert!(state(&asset, "thigh_End", 0).0.distance(dvec3(0.5, 0.9, 0.0)) < 1e-6);
    // The root turns about X and then about Y.
    assert!(state(&asset, "thigh_End", 1).0.distance(dvec3(0.0, 0.5, -0.1)) < 1e-6);
    let radians = AMC.replace(":DEGREES", ":RADIANS").replace("90", "1.5707963");
    assert_same_motion(&take(ASF, &radians).unwrap().0, &asset);
    assert_same_motion(&take(&ASF.replace('\n', "\r\n"), &AMC.replace('\n', "\r")).unwrap().0, &asset);
}

#[test]
fn the_skeleton_is_the_named_one_or_the_one_with_the_longest_stem() {
    let (mut files, budget) = (pair(ASF, AMC), Budget::default());
    files.insert("0.asf".into(), b"not this".into());
    let (asset, report) = try_read(&files, named("07_01.amc"), &budget).unwrap();
    assert_eq!(asset.clips[0].duration(), 1.0 / 120.0);
    assert_says(&report, "frame-rate", "120");

    files.retain(|name, _| name.ends_with(".amc"));
    let error = try_read(&files, named("07_01.amc"), &budget).unwrap_err();
    assert!(error.remedy().unwrap().contains("--skeleton"));
    let told = ReadOptions { skeleton: Some(ASF.as_bytes()), ..named("07_01.amc") };
    assert_eq!(try_read(&files, told, &budget).unwrap().0, asset);
}

#[test]
fn faults_are_refused_with_their_line() {
    let in_motion = [
        ("thigh 90 0", "thigh 90", 5),
        ("thigh 90 0", "shin 90 0", 5),
        ("thigh 90 0", "thigh nan 0", 5),
        ("2\n", "", 6),
    ];
    for (old, new, line) in in_motion {
        let error = take(ASF, &AMC.replace(old, new)).unwrap_err();
        assert_eq!(error.place(), Some(&*format!("line {line}")), "{error}");
    }
    let in_skeleton = [
        ("length 0.254", "length 0", 4),
        ("rx ry\n", "rx rx\n", 25),
        ("hip thigh", "hip hip", 32),
        ("hip thigh", "thigh thigh", 20),
    ];
    for (old, new, line) in in_skeleton {
        let error = take(&ASF.replace(old, new), AMC).unwrap_err();
        assert_eq!(
            (error.file(), error.place()),
            (Some("07.asf"), Some(&*format!("line {line}"))),
            "{error}"
        );
    }
    let few_keys = Budget::default().with_limit(Limit::Keys, 3);
    assert!(try_read(&pair(ASF, AMC), named("07_01.amc"), &few_keys).is_err());
}

#[test]
fn a_frame_that_is_cut_short_is_left_out_and_a_gap_keeps_its_time() {
    for end in AMC.find("2\n").unwrap() + 1..AMC.len() - 2 {
        let (asset, report) = take(ASF, &AMC[..end]).unwrap();
        assert_eq!(asset.clips[0].frame_count(), 1, "{:?}", &AMC[..end]);
        assert_says(&report, "amc-frames", "cut short");
    }
    assert_eq!(take(ASF, &AMC.replace("2\n", "31\n")).unwrap().0.clips[0].duration(), 1.0);
}

#[test]
fn any_skeleton_comes_back_with_its_rate() {
    let (files, report) = write(&awkward(), "a.amc");
    assert_same_motion(&read(&files, "a.amc"), &awkward());
    assert_says(&report, "asf-bones-added", "root, to_Arm");
    assert_says(&report, "position-channels", ": Slider");
    assert!(!report.has("asf-joints-moved"));

    let (again, report) = write(&read(&files, "a.amc"), "a.amc");
    assert_eq!(names(&read(&again, "a.amc")), names(&read(&files, "a.amc")));
    assert!(!report.has("asf-bones-added"));
}

#[test]
fn the_rate_is_found_whatever_ends_the_lines() {
    for end in ["\r", "\r\n", "\n\n"] {
        let motion = format!("# rcsf\n# frames per second: 25\n{AMC}").replace('\n', end);
        let (asset, _) = try_read(&pair(ASF, &motion), named("07_01.amc"), &Budget::default()).unwrap();
        assert_eq!(asset.clips[0].duration(), 1.0 / 25.0, "{end:?}");
    }
}

#[test]
fn names_that_would_be_misread_are_changed() {
    let mut asset = Asset::default();
    let names_in = ["root", "end", "12", "a b#", ":units", "root"];
    names_in.into_iter().fold(None, |parent, name| Some(bone(&mut asset, name, parent, DVec3::ZERO)));
    let back = read(&write(&asset, "a.amc").0, "a.amc");
    assert_eq!(names(&back), ["root", "_end", "_12", "a_b_", "_:units", "root_2", "root_2_End"]);
}

#[test]
fn nothing_is_added_to_the_cmu_skeleton() {
    let (mut asset, table) = (Asset::default(), Standard::named("asf").unwrap());
    for (index, row) in table.joints.iter().enumerate() {
        bone(&mut asset, &row.name, row.parent.map(NodeId), dvec3(0.001 * index as f64, 0.1, 0.0));
    }
    let (files, report) = write(&asset, "a.asf");
    let back = read(&files, "a.asf");
    assert_eq!(back.nodes.iter().filter(|node| node.kind == NodeKind::Bone).count(), table.joints.len());
    assert_says(&report, "asf-joints-moved", "lowerback starts 100.6 mm away");
    let place = |asset: &Asset| {
        let node = names(asset).iter().position(|&name| name == "lradius").unwrap();
        Hierarchy::new(&asset.nodes).unwrap().world(&asset.rest_pose().locals)[node].translation
    };
    assert!(place(&back).distance(place(&asset)) < 1e-5);
}
