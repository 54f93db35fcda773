//! What the test binaries share.

// Each binary uses only some of it.
#![allow(dead_code)]

pub mod resave;
pub mod shorthand;

use std::{
    env,
    path::{Path, PathBuf},
    process::Command,
};

use proptest::test_runner::{Config, RngSeed};
use tempfile::{TempDir, tempdir};

/// A rule file with two states, which does what B3/S23 does.
pub const LIFE_AS_A_TABLE: &str = "@RULE Tabled
@TABLE
n_states:2
neighborhood:Moore
symmetries:permute
var a={0,1}
var b={a}
var c={a}
var d={a}
var e={a}
var f={a}
var g={a}
var h={a}
a,1,1,1,0,0,0,0,0,1
1,1,1,0,0,0,0,0,0,1
1,a,b,c,d,e,f,g,h,0
";

/// A property test of that many cases, which are the same in every run.
pub fn seeded(cases: u32) -> Config {
    Config {
        cases,
        rng_seed: RngSeed::Fixed(0x11fe),
        failure_persistence: None,
        ..Config::default()
    }
}

/// A path under `tests/`.
pub fn fixture(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("tests")
        .join(path)
}

/// A path among other people's files, which stay outside the repository.
pub fn shared(path: &str) -> PathBuf {
    let default = Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared");
    env::var_os("SPARSELIFE_SHARED")
        .map_or(default, PathBuf::from)
        .join(path)
}

/// LifeWiki's pattern collection, unpacked.
pub fn lifewiki() -> TempDir {
    let directory = tempdir().unwrap();
    let mut tar = Command::new("tar");
    tar.arg("xzf").arg(shared("lifewiki/lifewiki.tar.gz"));
    tar.args(["--strip-components=1", "-C"])
        .arg(directory.path());
    assert!(tar.status().unwrap().success());
    directory
}

/// Golly's pattern collection, where Debian's package puts it unless `$GOLLY_PATTERNS` says otherwise.
pub fn golly_patterns() -> PathBuf {
    env::var_os("GOLLY_PATTERNS").map_or("/usr/share/golly/Patterns".into(), PathBuf::from)
}

/// The binary, ready for its arguments.
#[cfg(feature = "cli")]
pub fn sparselife() -> assert_cmd::Command {
    assert_cmd::Command::new(env!("CARGO_BIN_EXE_sparselife"))
}

/// How a run of the binary ended.
#[derive(Debug)]
pub struct Ran {
    /// `None` if a signal killed it.
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Ran {
    /// The standard output of a run that succeeded.
    #[track_caller]
    pub fn success(self) -> String {
        assert_eq!(self.status, Some(0), "{self:?}");
        self.stdout
    }

    /// The JSON printed by a run that succeeded.
    #[track_caller]
    pub fn json(self) -> serde_json::Value {
        serde_json::from_str(&self.success()).unwrap()
    }

    /// The standard error of a run that ended with this status.
    #[track_caller]
    pub fn failure(self, status: i32) -> String {
        assert_eq!(self.status, Some(status), "{self:?}");
        self.stderr
    }
}

impl From<std::process::Output> for Ran {
    fn from(output: std::process::Output) -> Self {
        Self {
            status: output.status.code(),
            stdout: String::from_utf8_lossy(&output.stdout).into(),
            stderr: String::from_utf8_lossy(&output.stderr).into(),
        }
    }
}

/// Runs the binary.
#[cfg(feature = "cli")]
pub fn run(args: &[&str]) -> Ran {
    run_with_stdin(args, "")
}

/// Runs the binary with this on its standard input.
#[cfg(feature = "cli")]
pub fn run_with_stdin(args: &[&str], stdin: impl Into<Vec<u8>>) -> Ran {
    sparselife()
        .args(args)
        .write_stdin(stdin)
        .output()
        .unwrap()
        .into()
}
