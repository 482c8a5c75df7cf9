use rcsf_formats::{Format, JointPoints, WriteSpace};
use rcsf_scene::{Budget, ErrorKind, Report, Result};

use crate::fixture::*;

fn points(bytes: &[u8]) -> Result<JointPoints> {
    JointPoints::read(bytes, None, &Budget::default(), &mut Report::default())
}

#[test]
fn every_layout_gives_the_points_frame_by_frame() {
    for (joints, fps) in [(22, 20.0), (24, 30.0), (55, 30.0)] {
        let numbers: Vec<f64> = (0..FRAMES * joints * 3).map(|at| at as f64).collect();
        let frames_last: Vec<f64> =
            (0..numbers.len()).map(|at| numbers[at % FRAMES * joints * 3 + at / FRAMES]).collect();
        let layouts = [
            array(&[FRAMES, joints, 3], &numbers),
            array(&[1, FRAMES, joints, 3], &numbers),
            array(&[joints, 3, FRAMES], &frames_last),
            array(&[1, joints, 3, FRAMES], &frames_last),
        ];
        for bytes in layouts {
            let found = points(&bytes).unwrap();
            assert_eq!(
                (found.fps, found.names.len(), found.names[21].as_str()),
                (fps, joints, "right_wrist")
            );
            assert!(found.points.as_flattened().iter().map(|&n| f64::from(n)).eq(numbers.iter().copied()));
        }
    }
}

#[test]
fn world_positions_are_written_in_either_layout() {
    let asset = read(&changed(amass(52), &[], vec![("mocap_framerate", array(&[], &[60.0]))])).0;
    let (file, report) = write(&asset, "a.npy").unwrap();
    assert!(report.has("only-positions"));
    let mut wanted = places(&asset, 3);
    (wanted[22], wanted[23]) = (wanted[25], wanted[40]);
    assert_close(&flat(&places(&reread(Format::Npy, &file), 3)), &flat(&wanted[..24]));

    let space = WriteSpace { humanml3d: true, ..WriteSpace::default() };
    let files =
        Format::write_with(&asset, "a.npy", space, &Budget::default(), &mut Report::default()).unwrap();
    assert_close(&flat(&places(&reread(Format::Npy, &files[0].bytes), 1)), &flat(&wanted[..22]));
}

#[test]
fn other_arrays_are_named_for_what_they_are() {
    let zeros = |shape: &[usize]| array(shape, &vec![0.0; shape.iter().product()]);
    let cases = [
        (zeros(&[5, 263]), ErrorKind::Unsupported, "HumanML3D's 263 motion features"),
        (zeros(&[1, 263, 1, 5]), ErrorKind::Unsupported, "HumanML3D's 263 motion features"),
        (zeros(&[5, 21, 3]), ErrorKind::Unsupported, "KIT-ML"),
        (zeros(&[2, 5, 22, 3]), ErrorKind::Unsupported, "its shape is (2, 5, 22, 3)"),
        (zeros(&[0, 22, 3]), ErrorKind::NoMotion, "no frames"),
        (raw("|O", false, &[], []), ErrorKind::Unsupported, "never unpickles"),
        (array(&[1 << 30, 22, 3], &[]), ErrorKind::Corrupt, "cut short"),
        (array(&[usize::MAX, 22, 3], &[]), ErrorKind::Corrupt, "cut short"),
    ];
    cases.into_iter().for_each(|(bytes, kind, words)| assert_refused(points(&bytes), kind, words));
}
