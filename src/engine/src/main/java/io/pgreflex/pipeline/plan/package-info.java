/** A pipeline's plan, and how it compares with the saved state: ids, renames and orphans. */
@NullMarked
package io.pgreflex.pipeline.plan;

import org.jspecify.annotations.NullMarked;
