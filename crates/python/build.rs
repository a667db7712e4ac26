//! Lets plain `cargo build` link the extension on macOS, where Python's symbols arrive at run time.

fn main() {
    pyo3_build_config::add_extension_module_link_args();
}
