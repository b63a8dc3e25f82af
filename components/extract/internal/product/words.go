package product

import "github.com/trawl/trawl/components/extract/internal/dom"

// The words of classes and ids.
var (
	asideNames = []string{
		"related", "upsell", "up sell", "crosssell", "cross sell", "recommend", "similar", "recently", "also ", "suggest",
		"bestseller", "accessories", "minicart", "mini cart", "minibasket", "mini basket", "cart drawer", "header cart",
		"site footer", "site header", "navbar", "megamenu", "mega menu", "main menu", "breadcrumb", "cookie", "newsletter",
	}
	priceNames = []string{"price", "preis", "prix", "precio", "prezzo", "preco", "prijs", " pris", " cena", " pret ", "fiyat", " cost ", "money"}
	todayNames = []string{" sale ", "special", " final", "current", " now ", " our ", " new ", "actual", "offer price", "selling", "saleprice"}
	// "regular" is not among them: several shop systems call any undiscounted price so.
	formerNames = []string{
		" old", " was ", "wasprice", "compare", " rrp", "msrp", " uvp", "list price", "listprice", "original",
		"previous", " before", "retail", "former", "barre", "price standard",
	}
	otherAmountNames = []string{
		" save", "saving", "shipping", "delivery", "instal", "monthly", "financ", "klarna", "afterpay", "per unit", "unit price",
		"price unit", "base price", "tier", "subtotal", "points", "excluding", " ex tax", " ex vat", " excl",
		"protection", "warranty", "addon", "add on ", "gift wrap",
	}
	buyNames   = []string{"add to cart", "addtocart", "add to basket", "addtobasket", "add to bag", "add cart", "buy button", "btn buy", "btn cart"}
	skuNames   = []string{" sku ", "product code", "productcode", "item number", "product number", "article number", "product reference", "articul"}
	keyNames   = []string{"product id", "productid", "products id", "id product", "item id", "itemid", " pid ", "goods id", "goods no", "article id"}
	brandNames = []string{"product brand ", "product vendor ", "brand name ", "product manufacturer ", "meta vendor ", "view brand ", "detail brand "}
)

// What pages say.
var (
	priceWords = dom.NewPhrases(`price, preis, prix, precio, prezzo, preço, prijs, pris, hinta, cena, ár, preț, fiyat,
		цена, ціна, стоимость, τιμή, السعر, מחיר, harga, giá, ราคา, 価格, 价格, 售價, 판매가`)
	todayWords = dom.NewPhrases(`now, sale, our price, your price, special price, today, jetzt, nur, ahora, agora, por,
		ora, nu, maintenant`)
	formerWords = dom.NewPhrases(`was, rrp, msrp, srp, list price, retail, compare at, old price, original price,
		originally, previously, uvp, statt, vorher, bisher, avant, ancien prix, prix conseillé, antes, pvp recomendado,
		precio anterior, listino, anziché, adviesprijs, ord pris, før, старая цена, 定価, 希望小売価格, 参考価格, 原价, 原價`)
	otherAmountWords = dom.NewPhrases(`save, saving, savings, off, discount, shipping, delivery, postage, orders, over,
		month, mo, monthly, payments, installments, instalments, points, deposit, coupon, subtotal, sparen, ersparnis,
		versandkostenfrei, monat, économisez, économie, livraison, mois, ahorra, ahorro, envío, cuotas, mes, economize,
		frete, juros, risparmi, spedizione, bespaar, korting, verzending, frakt, dostawa, экономия, скидка, доставка, мес,
		kargo, doprava, poštnina, szállítás, livrare, μεταφορικά, משלוח, شحن, 배송비, 送料, ポイント, 运费`)
	untaxedWords = dom.NewPhrases(`ex tax, ex vat, exc vat, ex gst, excl, excluding, netto, ohne mwst, exkl, ht,
		hors taxe, hors taxes, sin iva, sem iva, iva esclusa, bez dph, bez pdv, bez vat, brez ddv, fără tva, fara tva,
		nettó, kdv hariç, без ндс, без налога, без ддс, χωρίς φπα, 税抜, 税別`)
	stockLabels = dom.NewPhrases(`availability, stock, stock status, verfügbarkeit, disponibilité, disponibilidad,
		disponibilidade, disponibilità, beschikbaarheid, dostępność, dostupnost, наличие, доступность`)
	buyWords = dom.NewPhrases(`add to cart, add to basket, add to bag, add to trolley, add to shopping cart,
		add to shopping bag, buy now, buy it now, pre order, in den warenkorb, in den einkaufswagen, jetzt kaufen,
		ajouter au panier, acheter, añadir al carrito, añadir a la cesta, agregar al carrito, comprar,
		adicionar ao carrinho, aggiungi al carrello, acquista, in winkelwagen, in winkelmand, aan winkelwagen, i varukorg,
		i varukorgen, i kundvagn, köp, læg i kurv, i handlekurv, kjøp, ostoskoriin, v košarico, u košaricu, u korpu,
		į krepšelį, lisa korvi, pievienot grozam, kúpiť, в количката, купи, добавить в корзину, הוספה לסל, افزودن به سبد,
		ke keranjang, หยิบใส่ตะกร้า, 立即购买, 立即購買, 바로구매, 장바구니 담기, do koszyka, do košíku, do košíka, koupit, kosárba,
		adaugă în coș, adauga in cos, sepete ekle, в корзину, купить, купити, до кошика, στο καλάθι, أضف إلى السلة,
		הוסף לסל, thêm vào giỏ, mua ngay, カートに入れる, カートに追加, 加入购物车, 加入購物車, 구매하기`)
	outOfStockWords = dom.NewPhrases(`out of stock, sold out, not in stock, no longer available, currently unavailable,
		temporarily unavailable, currently not available, discontinued, me when available,
		when back in stock, ausverkauft, nicht verfügbar, nicht lieferbar,
		nicht auf lager, nicht vorrätig, nicht mehr verfügbar, rupture de stock, épuisé, indisponible, plus disponible,
		agotado, sin stock, no disponible, sin existencias, esgotado, indisponível, fora de estoque, esaurito,
		non disponibile, uitverkocht, niet op voorraad, niet leverbaar, slut i lager, slutsåld, ej i lager, udsolgt,
		utsolgt, ikke på lager, loppuunmyyty, niedostępny, brak w magazynie, vyprodáno, není skladem, elfogyott,
		stoc epuizat, tükendi, stokta yok, нет в наличии, немає в наявності, распродано, εξαντλήθηκε, غير متوفر,
		nedostupné, nedostupný, vypredané, nie je skladom, ni na zalogi, nema na zalihi, rasprodano, nincs raktáron,
		indisponibil, изчерпан, няма наличност, אזל מהמלאי, אזל המלאי, לא במלאי, אינו במלאי, חסר במלאי, ناموجود, สินค้าหมด,
		stok habis, hết hàng, 売り切れ, 在庫切れ, 在庫なし, 缺货, 售罄, 缺貨, 품절`)
	inStockWords = dom.NewPhrases(`in stock, auf lager, lieferbar, vorrätig, sofort verfügbar, en stock, en existencia,
		em estoque, em stock, disponibilità immediata, op voorraad, i lager, på lager, varastossa, w magazynie, skladem,
		raktáron, în stoc, in stoc, stokta, в наличии, в наявності, skladom, na sklade, na zalogi, na zalihi, na stanju,
		в наличност, במלאי, متوفر, còn hàng, 在庫あり, 有货, 现货`)

	skuLabels = dom.NewPhrases(`sku, sku code, sku number, sku no, product sku, item, item no, item number, item code,
		item id, item sku, product code, product no, product number, product id, article, article no, article number, art,
		art no, art nr, artnr, code, stock code, stock no, stock number, catalog number, catalogue number, cat no,
		order code, ref, ref no, reference, artikelnummer, artikel nr, artikelnr, bestellnummer, bestell nr, best nr,
		produktnummer, réf, référence, code article, code produit, ugs, referencia, referência, código, codigo, cód, cod,
		código del producto, código do produto, codice, codice articolo, codice prodotto, riferimento, artikelcode,
		productcode, varenummer, varenr, tuotenumero, tuotekoodi, kod, kod produktu, indeks, symbol, kód, kód produktu,
		kód zboží, cikkszám, cod produs, ürün kodu, stok kodu, артикул, арт, код, код товара, код товару, κωδικός,
		κωδικός προϊόντος, מק ט, mã sản phẩm, mã sp, รหัสสินค้า, 商品番号, 商品コード, 品番, 货号, 商品编号, 상품코드, 상품번호, 商品編號, 產品編號, šifra,
		šifra artikla, šifra proizvoda, šifra izdelka, kataloška številka, kataloški broj, katalogové číslo, kód tovaru,
		objednávací kód, numer katalogowy, nr katalogowy, nr kat, prekės kodas, kodas, tootekood, preces kods, termékkód,
		каталожен номер, код на продукта, код продукта, номер товара, קוד מוצר, מקט, رمز المنتج, کد محصول, کد کالا,
		kode produk, numéro d article, número de artículo, código de producto, cod articolo, cod art, art nummer,
		produktkod, listing id, web id, id, asin, ad id, artikel, artikel id, artikkelnummer, n de réf, código interno,
		clave, codice art, kód položky, číslo produktu, nr produktu, ürün no, id товара, номер, 產品編碼, 商品货号, 商品編碼`)
	modelLabels = dom.NewPhrases(`model, model no, model number, mpn, part, part no, part number, mfr part, mfg part,
		style, style no, style number, style code, modell, modèle, modelo, modello, herstellernummer, модель, 型番, 型号`)
	brandLabels = dom.NewPhrases(`brand, brand name, manufacturer, vendor, marke, hersteller, marque, fabricant, marca,
		fabricante, produttore, proizvajalec, proizvođač, výrobca, יצרן, מותג, merk, varumärke, mærke, merke, marka,
		producent, výrobce, značka, gyártó, бренд, производитель, виробник, thương hiệu, ブランド, メーカー, 品牌, 브랜드`)
	gtinLabels = dom.NewPhrases(`gtin, gtin 13, gtin13, ean, ean 13, ean13, ean code, upc, upc code, isbn, isbn 13,
		isbn13, barcode, jan, code ean, código ean, codice ean, kod ean, штрихкод, штрих код, janコード`)

	// blanks is what templates write where they have no value.
	blanks = dom.NewPhrases(`n a, na, null, none, undefined, nil, unknown`)
)
