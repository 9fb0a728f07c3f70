// The part of Cypher that reads. Some forms are parsed only to be refused in plain words.
grammar Cypher;

options { caseInsensitive = true; }

query : clause* RETURN projection ';'? EOF ;

clause
    : OPTIONAL? MATCH path (',' path)* where?   # match
    | UNWIND expression AS variable             # unwind
    | WITH projection where?                    # with
    ;

where : WHERE expression ;

projection
    : DISTINCT? (star='*' | item) (',' item)*
      (ORDER BY sortKey (',' sortKey)*)? (SKIP_ skip=expression)? (LIMIT limit=expression)?
    ;
item    : expression (AS name)? ;
sortKey : expression (ASC | DESC)? ;

path : node (link node)* ;
node : '(' variable? (':' name ('.' name)*)? map? ')' ;
link : left='<'? '-' ('[' variable? (':' name)? hops? ']')? '-' right='>'? ;
hops : '*' INTEGER? ('..' INTEGER?)? ;

// From the tightest binding to the loosest.
expression
    : atom                                                               # simple
    | expression '.' name                                                # property
    | expression '[' expression ']'                                      # element
    | expression '[' from=expression? '..' to=expression? ']'            # slice
    | op=('+' | '-') expression                                          # signed
    | expression op='^' expression                                       # binary
    | expression op=('*' | '/' | '%') expression                         # binary
    | expression op=('+' | '-') expression                               # binary
    | expression (op=(STARTS | ENDS) WITH | op=(CONTAINS | IN | '=~')) expression # binary
    | expression IS NOT? NULL                                            # nullTest
    | expression op=('=' | '<>' | '!=' | '<' | '<=' | '>' | '>=') expression # comparison
    | NOT expression                                                     # negation
    | expression op=AND expression                                       # binary
    | expression op=XOR expression                                       # binary
    | expression op=OR expression                                        # binary
    ;

atom
    : value=(INTEGER | DECIMAL | FLOAT | STRING | TRUE | FALSE | NULL)   # literal
    | CASE subject=expression? (WHEN tests+=expression THEN results+=expression)+
      (ELSE otherwise=expression)? END                                   # choice
    | EXISTS '{' MATCH? path (',' path)* where? (RETURN (TRUE | INTEGER | variable))? '}' # subquery
    | EXISTS '(' expression ')'                                          # existence
    | REDUCE '(' variable '=' expression ',' variable IN expression '|' expression ')' # reduction
    | variable '(' variable IN expression where ')'                      # quantifier
    | variable ('.' name)* '(' (star='*' | DISTINCT? expression (',' expression)*)? ')' # call
    | '[' variable IN source=expression where? ('|' result=expression)? ']' # comprehension
    | '[' (expression (',' expression)*)? ']'                            # list
    | variable '{' member (',' member)* '}'                              # mapProjection
    | map                                                                # mapLiteral
    | node (link node)+                                                  # patternTest
    | '(' expression ')'                                                 # parenthesized
    | variable                                                           # reference
    ;

map    : '{' (name ':' expression (',' name ':' expression)*)? '}' ;
member : '.' name | name ':' expression ;

variable
    : NAME | QUOTED_NAME | ASC | BY | CONTAINS | DESC | END | ENDS | EXISTS | LIMIT | ORDER | REDUCE
    | SKIP_ | STARTS
    ;

// A table or a column may be called anything.
name
    : variable | AND | AS | CASE | DISTINCT | ELSE | FALSE | IN | IS | MATCH | NOT | NULL | OPTIONAL
    | OR | RETURN | THEN | TRUE | UNWIND | WHEN | WHERE | WITH | XOR
    ;

AND : 'and' ;
AS : 'as' ;
ASC : 'asc' 'ending'? ;
BY : 'by' ;
CASE : 'case' ;
CONTAINS : 'contains' ;
DESC : 'desc' 'ending'? ;
DISTINCT : 'distinct' ;
ELSE : 'else' ;
END : 'end' ;
ENDS : 'ends' ;
EXISTS : 'exists' ;
FALSE : 'false' ;
IN : 'in' ;
IS : 'is' ;
LIMIT : 'limit' ;
MATCH : 'match' ;
NOT : 'not' ;
NULL : 'null' ;
OPTIONAL : 'optional' ;
OR : 'or' ;
ORDER : 'order' ;
REDUCE : 'reduce' ;
RETURN : 'return' ;
SKIP_ : 'skip' ;
STARTS : 'starts' ;
THEN : 'then' ;
TRUE : 'true' ;
UNWIND : 'unwind' ;
WHEN : 'when' ;
WHERE : 'where' ;
WITH : 'with' ;
XOR : 'xor' ;

INTEGER : [0-9]+ | '0x' [0-9a-f]+ | '0o' [0-7]+ ;
DECIMAL : [0-9]* '.' [0-9]+ ;
FLOAT : ([0-9]+ | DECIMAL) 'e' [+-]? [0-9]+ ;
STRING : '\'' (~['\\] | '\\' .)* '\'' | '"' (~["\\] | '\\' .)* '"' ;
NAME options { caseInsensitive = false; } : [\p{L}_] [\p{L}\p{N}_$]* ;
QUOTED_NAME : ('`' ~'`'* '`')+ ;

BLANK : ([\p{White_Space}]+ | '//' ~[\r\n]* | '/*' .*? '*/') -> skip ;
// Left to the parser, so that every mistake is reported in one way.
OTHER : . ;
