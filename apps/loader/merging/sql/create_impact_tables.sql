-- audience_ids includes 0, for everyone, unless the customer is new.
CREATE TEMP TABLE old_customers (customer_id bigint PRIMARY KEY, audience_ids bigint[]);

-- level is NULL if the customer had no assignment of the offer.
CREATE TEMP TABLE old_assignments (customer_id bigint, offer_id bigint, level integer, PRIMARY KEY (customer_id, offer_id));
CREATE TEMP TABLE new_assignments (LIKE old_assignments);

-- level is that of the audience's members who have no assignment. audience_id is NULL if the offer does not exist.
CREATE TEMP TABLE old_offers (offer_id bigint, audience_id bigint, level integer);
CREATE TEMP TABLE new_offers (LIKE old_offers)
