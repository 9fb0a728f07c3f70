/** What a pipeline is to run, and how that compares with its saved state: ids, renames, orphans. */
@NullMarked
package io.pgreflex.pipeline.plan;

import org.jspecify.annotations.NullMarked;
