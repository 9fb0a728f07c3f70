/** Reads a config, and makes a plan for each pipeline. It connects to nothing. */
@NullMarked
package io.pgreflex.host.config;

import org.jspecify.annotations.NullMarked;
