/**
 * Templates in Handlebars' syntax, and the routes that choose one for an event. A template is split
 * into parts once, and Qute runs its sections.
 */
@NullMarked
package io.pgreflex.template;

import org.jspecify.annotations.NullMarked;
