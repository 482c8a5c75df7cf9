//! A folder to run the command in, and the inputs that the tests share.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde_json::{Value, json};

pub const WALK: &str = include_str!("../../../../samples/walk.bvh");

/// A motion that is no humanoid's.
pub const PENDULUM: &str = "HIERARCHY
ROOT Pivot
{
  OFFSET 0 2 0
  CHANNELS 3 Zrotation Xrotation Yrotation
  End Site
  {
    OFFSET 0 -1 0
  }
}
MOTION
Frames: 2
Frame Time: 0.5
-20 0 0
20 0 0
";

/// Far longer than any run takes, so that a hang fails its test.
const PATIENCE: Duration = Duration::from_secs(120);

/// A temporary folder that starts with `walk.bvh` in it.
pub struct Desk(tempfile::TempDir);

/// What one run of the command said.
#[derive(Debug)]
pub struct Run {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).expect("standard output is one JSON value")
    }

    /// Checks that standard error holds each of the phrases.
    #[track_caller]
    pub fn says(&self, phrases: &[&str]) {
        for phrase in phrases {
            assert!(self.stderr.contains(phrase), "{phrase:?} is not in {:?}", self.stderr);
        }
    }
}

impl Desk {
    pub fn new() -> Self {
        let desk = Self(tempfile::tempdir().unwrap());
        desk.write("walk.bvh", WALK);
        desk
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }

    #[track_caller]
    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    /// The JSON of a `.gltf`, or the JSON chunk of a `.glb`.
    #[track_caller]
    pub fn document(&self, name: &str) -> Value {
        let bytes = self.read(name);
        if !name.ends_with(".glb") {
            return serde_json::from_slice(&bytes).unwrap();
        }
        let word = |at: usize| u32::from_le_bytes(bytes[at..at + 4].try_into().unwrap()) as usize;
        assert_eq!((&bytes[..4], word(8)), (&b"glTF"[..], bytes.len()), "the header of {name}");
        serde_json::from_slice(&bytes[20..20 + word(12)]).unwrap()
    }

    /// Writes a glTF file of one triangle whose buffer and texture are at these URIs.
    pub fn write_triangle(&self, name: &str, buffer: &str, image: &str) {
        let document = json!({
            "asset": { "version": "2.0" },
            "scenes": [{ "nodes": [0] }],
            "nodes": [{ "name": "Triangle", "mesh": 0 }],
            "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0, "TEXCOORD_0": 1 }, "material": 0 }] }],
            "materials": [{ "pbrMetallicRoughness": { "baseColorTexture": { "index": 0 } } }],
            "textures": [{ "source": 0 }],
            "images": [{ "name": "skin", "uri": image }],
            "accessors": [
                { "bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3" },
                { "bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC2" },
            ],
            "bufferViews": [{ "buffer": 0, "byteLength": 36, "byteStride": 12 }],
            "buffers": [{ "uri": buffer, "byteLength": 36 }],
        });
        self.write(name, document.to_string());
    }

    /// Everything below the folder, hidden files included. A folder has no bytes.
    pub fn contents(&self) -> BTreeMap<PathBuf, Option<Vec<u8>>> {
        let (mut contents, mut folders) = (BTreeMap::new(), vec![self.0.path().to_owned()]);
        while let Some(folder) = folders.pop() {
            for entry in fs::read_dir(folder).unwrap().map(Result::unwrap) {
                let path = entry.path();
                contents.insert(path.strip_prefix(&self.0).unwrap().to_owned(), fs::read(&path).ok());
                if entry.file_type().unwrap().is_dir() {
                    folders.push(path);
                }
            }
        }
        contents
    }

    #[track_caller]
    pub fn holds_only(&self, names: &[&str]) {
        assert_eq!(self.contents().keys().collect::<Vec<_>>(), Vec::from_iter(names.iter().map(Path::new)));
    }

    /// Runs `rcsf` with the words of `line`, which are parted by spaces.
    pub fn run(&self, line: &str) -> Run {
        let mut command = assert_cmd::Command::new(env!("CARGO_BIN_EXE_rcsf"));
        let words = line.split(' ').filter(|word| !word.is_empty());
        let output = command
            .current_dir(&self.0)
            .env("COLUMNS", "120")
            .args(words)
            .timeout(PATIENCE)
            .output()
            .unwrap();
        Run {
            status: output.status.code().expect("the command ends by itself"),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }

    #[track_caller]
    pub fn done(&self, line: &str) -> Run {
        let run = self.run(line);
        assert_eq!(run.status, 0, "rcsf {line}: {run:?}");
        run
    }

    /// Runs a command that must end with `status` and leave every file as it was.
    #[track_caller]
    pub fn fails(&self, status: i32, line: &str) -> Run {
        let before = self.contents();
        let run = self.run(line);
        assert_eq!(run.status, status, "rcsf {line}: {run:?}");
        assert!(self.contents() == before, "rcsf {line} changed the folder");
        run
    }

    /// Runs a command that must be refused as `kind`, in a message that names `file`, a cause and a remedy.
    #[track_caller]
    pub fn refused(&self, line: &str, kind: &str, file: &str) -> Run {
        let error = self.fails(1, &format!("{line} --json")).json()["error"].take();
        assert_eq!((&error["kind"], &error["file"]), (&json!(kind), &json!(file)), "rcsf {line}: {error}");
        let run = self.fails(1, line);
        assert_eq!(run.stdout, "", "rcsf {line}");
        run.says(&[&format!("error: {file}: ")]);
        for key in ["cause", "remedy"] {
            let words = error[key].as_str().filter(|words| !words.is_empty());
            run.says(&[words.unwrap_or_else(|| panic!("rcsf {line} gives no {key}: {error}"))]);
        }
        run
    }

    /// What `inspect --json` prints, given the file and any options.
    #[track_caller]
    pub fn inspect(&self, arguments: &str) -> Value {
        self.done(&format!("inspect {arguments} --json")).json()
    }
}

/// The text under one key of each object of a list.
#[track_caller]
pub fn each<'a>(list: &'a Value, key: &str) -> Vec<&'a str> {
    list.as_array().unwrap().iter().map(|item| item[key].as_str().unwrap()).collect()
}

/// The buffer of [`Desk::write_triangle`].
pub fn corners() -> Vec<u8> {
    [0f32, 0., 0., 1., 0., 0., 0., 1., 0.].iter().flat_map(|number| number.to_le_bytes()).collect()
}

pub fn png() -> Vec<u8> {
    let mut bytes = std::io::Cursor::new(Vec::new());
    let picture = image::RgbImage::from_pixel(2, 2, [200, 40, 90].into());
    picture.write_to(&mut bytes, image::ImageFormat::Png).unwrap();
    bytes.into_inner()
}
