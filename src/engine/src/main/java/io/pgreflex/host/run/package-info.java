/** Runs a config: starts its pipelines, and restarts those that a new definition touches. */
@NullMarked
package io.pgreflex.host.run;

import org.jspecify.annotations.NullMarked;
