CREATE DATABASE shop;
CREATE DATABASE reporting;

\connect shop
\include /shop/shop.sql

\connect reporting
\include /shop/reporting.sql
