package io.pgreflex.yaml;

import java.nio.file.Path;

/** The config file's folder. A record that has one as a component gets it without any key. */
public record ConfigFolder(Path path) {}
