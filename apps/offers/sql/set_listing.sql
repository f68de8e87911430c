-- The smallest reward that the offer can pay. A budget with less left is exhausted.
NEW.min_reward := greatest(0.01, least(
    CASE NEW.reward_type WHEN 'FLAT' THEN NEW.reward_value ELSE round(NEW.min_spend * NEW.reward_value / 100, 2) END,
    NEW.max_cap,
    NEW.min_spend
));
-- The JSON array that eligibility.CachedOffer decodes.
NEW.listing := CASE WHEN NEW.status = 'ACTIVE' THEN
    '[' || NEW.offer_id
    || ',' || to_timestamp_us(NEW.start_date)
    || ',' || to_timestamp_us(coalesce(NEW.end_date, 'infinity'))
    || ',' || NEW.audience_id
    || ',' || coalesce(NEW.uses_per_customer, 2147483647)
    || ',{"offerId":' || NEW.offer_id
    || ',"rewardType":"' || NEW.reward_type
    || '","rewardValue":' || NEW.reward_value
    || ',"minSpend":' || NEW.min_spend
    || ',"maxCap":' || coalesce(NEW.max_cap::text, 'null')
    || '}]'
END;
RETURN NEW;
