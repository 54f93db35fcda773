//! What every command has: help, a man page and completions.

use crate::{
    common::{Ran, run, sparselife},
    scratch::Scratch,
};

/// The commands that `--help` lists.
fn commands() -> Vec<String> {
    let help = run(&["--help"]).success();
    let listed = help.lines().skip_while(|&line| line != "Commands:").skip(1);
    let names = listed.take_while(|line| !line.is_empty());
    let names = names.filter_map(|line| line.strip_prefix("  ")?.split(' ').next());
    let names: Vec<_> = names
        .filter(|name| !["", "help"].contains(name))
        .map(String::from)
        .collect();
    assert!(names.iter().any(|name| name == "run"), "{help}");
    names
}

#[test]
fn each_commands_help_fits_two_screens_and_ends_with_examples() {
    for command in commands() {
        let help = run(&[&command, "--help"]).success();
        assert!(help.lines().count() <= 80, "{help}");
        let (_, last_section) = help.rsplit_once("\n\n").unwrap();
        assert!(last_section.starts_with("Examples:"), "{help}");
    }
}

#[test]
fn each_command_has_a_man_page() {
    assert!(run(&["man"]).success().contains(".TH sparselife 1"));
    let here = Scratch::new();
    run(&["man", here.path("man1").to_str().unwrap()]).success();
    for command in commands() {
        assert!(
            here.text(&format!("man1/sparselife-{command}.1"))
                .contains(".SH SYNOPSIS")
        );
    }
}

#[test]
fn completions_know_the_flags() {
    for shell in ["bash", "zsh", "fish"] {
        assert!(
            run(&["completions", shell])
                .success()
                .contains("checkpoint-every")
        );
    }
}

#[test]
fn the_version_names_the_vector_level_and_a_bad_cap_is_refused() {
    let version = |cap| -> Ran {
        let mut command = sparselife();
        command
            .env("SPARSELIFE_CPU", cap)
            .arg("--version")
            .output()
            .unwrap()
            .into()
    };
    if cfg!(target_arch = "x86_64") {
        let expected = format!("sparselife {} (sse2)\n", env!("CARGO_PKG_VERSION"));
        assert_eq!(version("sse2").success(), expected);
    }
    assert!(version("mmx").failure(2).contains("SPARSELIFE_CPU"));
}

#[test]
fn a_small_memory_limit_is_shown_in_its_own_unit() {
    let words = [
        "render", "acorn", "--rule", "B2/S", "-n", "1e6", "--memory", "512K", "-o", "-",
    ];
    let error = run(&words).failure(3);
    assert!(error.contains("512.0 KiB"), "{error}");
}
