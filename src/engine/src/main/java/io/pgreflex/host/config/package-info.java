/**
 * Reads a config, and sorts its entries into one plan for each pipeline. It connects to nothing.
 */
@NullMarked
package io.pgreflex.host.config;

import org.jspecify.annotations.NullMarked;
