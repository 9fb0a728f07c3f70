package io.pgreflex.yaml;

import java.nio.file.Path;

/** The config file's folder. A component of this type is filled in, and is not a key. */
public record ConfigFolder(Path path) {}
