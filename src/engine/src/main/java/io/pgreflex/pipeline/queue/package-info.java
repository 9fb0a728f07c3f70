/** Holds the events between the source and a reaction: in memory, and then in the backlog. */
@NullMarked
package io.pgreflex.pipeline.queue;

import org.jspecify.annotations.NullMarked;
