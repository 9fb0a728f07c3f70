/** Types that several kinds of source share. */
@NullMarked
package io.pgreflex.source;

import org.jspecify.annotations.NullMarked;
