/** Runs a query inside a pipeline: its time, its changes as events, and its saving. */
@NullMarked
package io.pgreflex.pipeline.query;

import org.jspecify.annotations.NullMarked;
